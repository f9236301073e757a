// The fast paths against their references.
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <random>

#include "base/arena.h"
#include "data/date_parse.h"
#include "expr/simple_regex.h"
#include "expr/text_kernels.h"

namespace wring {
namespace {

std::string random_text(std::mt19937& random, const std::vector<std::string>& parts, size_t most) {
  std::string text;
  for (size_t left = random() % (most + 1); left > 0; --left) text += parts[random() % parts.size()];
  return text;
}

TEST(SimpleRegex, AgreesWithRe2) {
  const std::vector<std::string> syntax = {"a",    "a",    "b",    "B", ".", "\\d", "\\.",   "[ab]", "[^a]",
                                           "[]a]", "\\s",  "*",    "+", "?", "{2}", "{1,2}", "{0,}", "(",
                                           ")",    "(a*)", "(.+)", "|", "^", "$",   "(?i)"};
  std::mt19937 random(1);
  size_t compared = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string pattern = random_text(random, syntax, 6);
    const RE2 reference(pattern, RE2::Quiet);
    const auto simple = reference.ok() ? SimpleRegex::translate(pattern) : std::nullopt;
    for (int trial = 0; simple && trial < 20; ++trial) {
      const std::string text = random_text(random, {"a", "a", "b", "B", "1", ".", "\n", "]"}, 8);
      const size_t from = trial % 2 == 0 ? 0 : random() % (text.size() + 1);
      const int groups = reference.NumberOfCapturingGroups() + 1;
      std::vector<re2::StringPiece> expected(groups);
      std::vector<std::string_view> found(groups);
      const auto matched = simple->search(text, from, found);
      if (!matched) continue;
      ++compared;
      SCOPED_TRACE(testing::Message() << pattern << " in " << text);
      ASSERT_EQ(*matched, reference.Match(text, from, text.size(), RE2::UNANCHORED, expected.data(), groups));
      if (!*matched) continue;
      ASSERT_EQ(found[0].data(), expected[0].data());
      for (int i = 0; i < groups; ++i)
        ASSERT_EQ(found[i], std::string_view(expected[i].data(), expected[i].size()));
    }
  }
  EXPECT_GT(compared, 5000U);
}

TEST(SimpleRegex, GivesUpRatherThanBacktrackForLong) {
  const auto simple = SimpleRegex::translate("a*a*a*a*a*b");
  EXPECT_TRUE(simple && !simple->search('b' + std::string(1000, 'a'), 1, {}).has_value());
}

TEST(TextKernels, FindAndCountAtAnyLength) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Arena arena;
    const std::string_view text = arena.copy(random_text(random, {"a", "a", "b", "é"}, 150));
    const std::string_view part = arena.copy("b" + random_text(random, {"a", "b", "é"}, 6));
    ASSERT_EQ(text_finder()(text, part), text.find(part));
    ASSERT_EQ(count_characters(text), text.size() - std::count(text.begin(), text.end(), '\xA9'));
  }
}

TEST(Calendar, DaysSurviveWritingAndReading) {
  for (int64_t day = kFirstDay; day <= kLastDay; day += 37) {
    char text[kMaxDatetimeSize];
    const int64_t seconds = day * kSecondsPerDay + 45296;
    const Moment moment = read_moment({text, write_datetime(text, seconds, 5)}).value_or(Moment());
    ASSERT_EQ(moment.clock_seconds(), seconds);
    ASSERT_EQ(moment.nanoseconds, 5);
  }
}

}  // namespace
}  // namespace wring
