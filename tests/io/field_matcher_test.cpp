#include "io/field_matcher.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "io/zstd_compressor.h"

namespace wring {
namespace {

std::string sales_text(size_t size) {
  std::mt19937 random(size);
  constexpr std::array kRegions = {"north", "south-east", "coastal", "west"};
  std::string text;
  while (text.size() < size) {
    text += fmt::format("{},", random());
    text += fmt::format("{},2024-0", kRegions[random() % kRegions.size()]);
    text += fmt::format("{}-15,", 1 + random() % 9);
    text += fmt::format("{}\n", random() % 100'000);
  }
  return text.substr(0, size);
}

// Runs and repeats over a few bytes, so that matches overlap, touch and reach every edge.
std::string repetitive_text(size_t size, std::mt19937& random) {
  constexpr std::string_view kBytes(",\na;\0\xFF|1\t", 9);
  const size_t kinds = 1 + random() % kBytes.size();
  const size_t longest_run = size_t{1} << random() % 18;
  std::string text;
  while (text.size() < size) {
    const char byte = kBytes[random() % kinds];
    text.append(random() % 50 == 0 ? random() % longest_run : 1, byte);
  }
  return text.substr(0, size);
}

std::string unpacked(const Buffer& frame, size_t size) {
  std::string text(size, 0);
  const size_t outcome = ZSTD_decompress(text.data(), size, frame.data(), frame.size());
  return outcome == size ? text : ZSTD_getErrorName(outcome);
}

TEST(FieldMatcher, CoversRepeatingColumnsWithFewMatches) {
  const std::string text = sales_text(200'000);
  FieldMatcher matcher;
  matcher.learn(text);
  size_t matched = 0;
  const std::span<const ZSTD_Sequence> matches = matcher.match(text);
  for (const ZSTD_Sequence& match : matches) matched += match.matchLength;
  EXPECT_GT(matched, text.size() / 2);
  EXPECT_LT(matches.size(), std::ranges::count(text, '\n') * 2);
}

TEST(FieldMatcher, MatchesRebuildAnyText) {
  std::mt19937 random(1);
  FieldMatcher matcher;
  for (const size_t size : {16'384, 16'447, 20'000, 131'071, 131'072, 131'073, 262'145, 1'048'575}) {
    for (int round = 0; round < (size > 200'000 ? 2 : 6); ++round) {
      const std::string text = round == 0 ? sales_text(size) : repetitive_text(size, random);
      if (round % 2 == 0) matcher.learn(text);
      std::string rebuilt;
      for (const ZSTD_Sequence& match : matcher.match(text)) {
        rebuilt.append(text, rebuilt.size(), match.litLength);
        ASSERT_LE(match.offset, rebuilt.size());
        for (unsigned i = 0; i < match.matchLength; ++i) rebuilt += rebuilt.at(rebuilt.size() - match.offset);
      }
      ASSERT_TRUE(rebuilt == text) << size << " bytes, round " << round;
    }
  }
}

TEST(FieldMatcher, ServesZstdUntilTheDataChanges) {
  const auto size_under = [](Compressor& compressor, const std::string& text) {
    Buffer frame;
    compressor.compress(text, frame);
    EXPECT_TRUE(unpacked(frame, text.size()) == text);
    return frame.size();
  };
  const std::unique_ptr<Compressor> compressor = make_zstd_compressor(std::nullopt);
  const std::string table = sales_text(200'000);
  const size_t general = size_under(*compressor, table);
  for (int block = 0; block < 6; ++block) size_under(*compressor, table);
  EXPECT_LT(size_under(*compressor, table), general);

  std::string notes;
  for (int i = 0; notes.size() < table.size(); ++i)
    notes += fmt::format("{},,,,,a note that keeps coming back\n", i);
  EXPECT_EQ(size_under(*compressor, notes), size_under(*make_zstd_compressor(std::nullopt), notes));
}

}  // namespace
}  // namespace wring
