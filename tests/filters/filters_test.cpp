#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <boost/iostreams/copy.hpp>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <random>

#include "base/error.h"
#include "filters/iostreams.h"
#include "filters/mojibake.h"

namespace wring {
namespace {

using namespace std::string_literals;
using Random = std::mt19937;
using Layout = HexOptions::Layout;

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

// Runs of ASCII, characters from every plane, and the bytes at which UTF-8's rules change.
std::string make_text(Random& random) {
  std::string text;
  for (size_t parts = random() % 150; parts > 0; --parts) {
    switch (random() % 8) {
      case 0: text.append(random() % 8 == 0 ? 130 : 3, static_cast<char>(random() % 128)); break;
      case 1: text += static_cast<char>(random()); break;
      case 2: text += encode_character(random() % pick(random, {0x800, 0xD800, 0x110000})); break;
      case 3:
        text += pick(random, {"é", "\u200B", "\u00A0", "\uFEFF", "😀", "\u0085", "Ã©", "â€™", "ðŸ˜€"});
        break;
      case 4: text += pick(random, {"\r", "\n", "\r\n", "\t"}); break;
      default:
        text += static_cast<char>(pick(random, {0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEF, 0xF0, 0xF4, 0xF5}));
        for (size_t more = random() % 4; more > 0; --more)
          text += static_cast<char>(pick(random, {0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF}));
    }
  }
  return text;
}

ScrubOptions make_scrub_options(Random& random) {
  ScrubOptions options;
  const bool by_bytes = random() % 5 == 0;
  (random() % 2 == 0 ? options.drop : options.keep) =
      by_bytes ? pick(random, {"high", "0x80-0x9F,lf", "print"})
               : pick(random, {"bad", "invalid", "cntrl", "ascii", "high", "print", "alpha,0xC2", "nbsp,cr",
                               "U+1F600-U+2FFFF,digit"});
  options.replacement = pick(random, {"", "", "?", "<gone>"});
  options.unit = by_bytes ? TextUnit::bytes : TextUnit::characters;
  return options;
}

template <class Filter>
std::string run(Filter&& filter, std::string_view text, size_t block_size = SIZE_MAX / 2) {
  Buffer out;
  for (size_t at = 0; at < text.size(); at += block_size) {
    // The padding looks like the rest of a character, to catch a kernel that trusts it.
    const std::string block = std::string(text.substr(at, block_size)) + std::string(kPadding, '\xA0');
    filter.feed({block.data(), block.size() - kPadding}, out);
    while (filter.resume(out)) {
    }
  }
  filter.finish(out);
  while (filter.resume(out)) {
  }
  return std::string(out.view());
}

std::string scrub(const ScrubOptions& options, std::string_view text) {
  return run(ScrubStream(options), text);
}

struct ScalarReference {
  ScalarReference() { settings().simd = false; }
  ~ScalarReference() { settings().simd = true; }
};

RC_GTEST_PROP(Scrub, EqualsTheScalarReferenceAtAnyBlockSize, (uint32_t seed)) {
  Random random(seed);
  const ScrubOptions options = make_scrub_options(random);
  std::string text;
  for (int i = 0; i < 8; ++i) text += make_text(random);
  ScrubStream whole(options);
  ScrubStream in_blocks(options);
  const std::string fast = run(in_blocks, text, 1 + random() % pick(random, {4, 200, 9000}));
  const ScalarReference scalar;
  RC_ASSERT(fast == run(whole, text));
  RC_ASSERT(in_blocks.count() == whole.count());
}

RC_GTEST_PROP(Scrub, DroppingInvalidLeavesUtf8, (uint32_t seed)) {
  Random random(seed);
  RC_ASSERT(is_utf8(scrub({.drop = "invalid"}, make_text(random))));
}

// Strays that are left in may join into a new character once what stood between them is gone.
RC_GTEST_PROP(Scrub, IsIdempotentUnlessItLeavesStrays, (uint32_t seed)) {
  Random random(seed);
  ScrubOptions options = make_scrub_options(random);
  options.replacement.clear();
  const std::string text = make_text(random);
  const bool leaves_strays = options.unit == TextUnit::characters && !scrub(options, "\xFF").empty();
  const std::string once = scrub(options, leaves_strays ? scrub({.drop = "invalid"}, text) : text);
  RC_ASSERT(scrub(options, once) == once);
}

TEST(Classes, GoByUnicodeCategory) {
  const std::string text = "aÉж٣7 \u00A0$€¿e\u0301\x01\xC9";
  EXPECT_EQ(scrub({.keep = "alpha"}, text), "aÉжe\u0301");
  EXPECT_EQ(scrub({.keep = "digit"}, text), "٣7");
  EXPECT_EQ(scrub({.keep = "upper"}, text), "É");
  EXPECT_EQ(scrub({.keep = "lower"}, text), "aжe");
  EXPECT_EQ(scrub({.keep = "punct"}, text), "$¿");
  EXPECT_EQ(scrub({.keep = "space"}, text), " \u00A0");
  EXPECT_EQ(scrub({.keep = "xdigit"}, text), "a7e");
  EXPECT_EQ(scrub({.drop = "graph"}, text), " \u00A0\x01\xC9");
  EXPECT_EQ(scrub({.drop = "print"}, text), "\x01\xC9");
  EXPECT_EQ(scrub({.drop = "high"}, text), "a7 $e\x01");
}

TEST(Classes, TouchTabCrAndLfOnlyWhenNamed) {
  for (const char* classes : {"cntrl", "space", "ascii", "0x00-0x1F", "U+0-U+FF"}) {
    EXPECT_EQ(scrub({.drop = classes}, "\t\v\r\n"), "\t\r\n") << classes;
  }
  EXPECT_EQ(scrub({.keep = "digit"}, "\t\v\r\n"), "\t\r\n");
  EXPECT_EQ(scrub({.drop = "0x09,lf"}, "\t\r\n"), "\r");
  EXPECT_EQ(scrub({.chars = "\r"}, "\t\r\n"), "\t\n");
}

TEST(Classes, SpareJoinersAndALeadingMark) {
  EXPECT_EQ(scrub({.drop = "invisible"}, "\uFEFFa\uFEFF\u200B\u200C\u200D\u00AD"), "\uFEFFa\u200C\u200D");
  EXPECT_EQ(scrub({.keep = "print"}, "👩\u200D🎨\u200B"), "👩\u200D🎨");
  EXPECT_EQ(scrub({.drop = "U+FEFF"}, "\uFEFFa"), "a");
}

TEST(Classes, RefuseMistakes) {
  for (const char* classes : {"", "alpha,,digit", "0x", "0x100", "0x20-0x10", "U+110000", "0xZZ", "Alpha"}) {
    EXPECT_THROW(Scrubber({.drop = classes}), UsageError) << classes;
  }
  EXPECT_THROW(Scrubber({.drop = "bad", .unit = TextUnit::bytes}), UsageError);
  EXPECT_THROW(Scrubber({.drop = "bad", .keep = "print"}), UsageError);
}

HexOptions make_hex_options(Random& random) {
  return {.layout = pick(random, {Layout::rows, Layout::rows, Layout::plain}),
          .columns = pick(random, {0, 1, 7, 16, 40, 256}),
          .group = pick<size_t>(random, {0, 1, 2, 3, 40}),
          .letters = pick(random, {LetterCase::lower, LetterCase::upper})};
}

RC_GTEST_PROP(Hex, EqualsTheScalarReferenceAtAnyBlockSize, (uint32_t seed)) {
  Random random(seed);
  HexOptions options = make_hex_options(random);
  if (random() % 4 == 0) options.layout = Layout::over;
  if (random() % 4 == 0) options.encoding = pick(random, {"utf-8", "utf-16le", "ibm037", "shift_jis"});
  if (random() % 4 == 0) options.length = random() % 300;
  if (random() % 3 == 0) options.first_line = 1 + random() % 5;
  if (random() % 3 == 0) options.last_line = options.first_line + random() % 5;
  options.only_bad = random() % 4 == 0;
  options.colour = options.layout != Layout::plain && random() % 4 == 0;
  const std::string text = make_text(random);
  const std::string fast = run(HexDump(options), text, 1 + random() % pick(random, {3, 100}));
  const ScalarReference scalar;
  RC_ASSERT(fast == run(HexDump(options), text));
}

RC_GTEST_PROP(Hex, PickingAllLinesChangesNothing, (uint32_t seed)) {
  Random random(seed);
  HexOptions options = make_hex_options(random);
  const std::string text = make_text(random);
  const std::string all = run(HexDump(options), text);
  options.last_line = text.size() + 1;
  RC_ASSERT(run(HexDump(options), text) == all);
}

RC_GTEST_PROP(Hex, Reverses, (uint32_t seed)) {
  Random random(seed);
  const HexOptions options = make_hex_options(random);
  const std::string text = make_text(random);
  RC_ASSERT(run(HexReverse({.layout = options.layout}), run(HexDump(options), text), 1 + random() % 100) ==
            text);
}

TEST(Hex, WidensOffsetsPastFourGigabytes) {
  EXPECT_EQ(run(HexDump({.columns = 1, .first_offset = 0xFFFFFFFF}), "ab"),
            "ffffffff: 61  a\n100000000: 62  b\n");
}

RC_GTEST_PROP(Repair, IsIndependentOfBlockSize, (uint32_t seed)) {
  Random random(seed);
  const std::string text = make_text(random);
  RC_ASSERT(run(MojibakeRepair(), text, 1 + random() % 20) == run(MojibakeRepair(), text));
}

TEST(Repair, RestoresOnlyWhatWasEncodedTwice) {
  EXPECT_EQ(run(MojibakeRepair(), "cafÃ© itâ€™s Ð¶ PERÃ“N ðŸ˜€"), "café it’s ж PERÓN 😀");
  const std::string honest = "SÃO “IRMÃ” PÅ… château « café\u00A0» groß“";
  EXPECT_EQ(run(MojibakeRepair(), honest), honest);
}

TEST(Iostreams, FiltersWorkInInputAndOutputChains) {
  namespace io = boost::iostreams;
  const std::string text = "caf\xC3\xA9\xC9\0!"s;
  io::filtering_istream in;
  in.push(HexFilter({.layout = Layout::plain}, 3));
  in.push(ScrubFilter({.drop = "bad"}, 2));
  in.push(io::array_source(text.data(), text.size()));
  std::string dump;
  io::copy(in, io::back_inserter(dump));
  EXPECT_EQ(dump, "636166c3a921\n");

  std::string restored;
  io::filtering_ostream out;
  out.push(UnhexFilter({.layout = Layout::plain}, 2));
  out.push(io::back_inserter(restored));
  out << dump;
  out.reset();
  EXPECT_EQ(restored, "café!");
}

}  // namespace
}  // namespace wring
