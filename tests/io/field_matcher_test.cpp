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

TEST(FieldMatcher, WhateverFollowsATableReadsBack) {
  const std::unique_ptr<Compressor> compressor = make_zstd_compressor(std::nullopt);
  const std::string table = sales_text(200'000);
  std::vector<size_t> sizes;
  for (int block = 0; block < 8; ++block) {
    Buffer frame;
    compressor->compress(table, frame);
    ASSERT_TRUE(unpacked(frame, table.size()) == table);
    sizes.push_back(frame.size());
  }
  ASSERT_LT(sizes.back(), sizes.front()) << "the general search is still in use";

  std::mt19937 random(1);
  for (const size_t size :
       {0, 16'384, 16'447, 20'000, 131'071, 131'072, 131'073, 262'145, 1'048'575, 1'048'576}) {
    for (int round = 0; round < (size > 200'000 ? 2 : 8); ++round) {
      const std::string text = round == 0 ? sales_text(size) : repetitive_text(size, random);
      Buffer frame;
      compressor->compress(text, frame);
      ASSERT_TRUE(unpacked(frame, size) == text) << size << " bytes, round " << round;
    }
  }
}

}  // namespace
}  // namespace wring
