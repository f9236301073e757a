#include "io/field_matcher.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/field_matcher.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {
namespace {

constexpr int kHashBits = 13;
constexpr uint32_t kShortestMatch = 5;
// A match reaches this far on either side of its separator.
constexpr uint32_t kMostBefore = 8;
constexpr uint32_t kMostAfter = 32;
constexpr uint32_t kStrip = 4096;

// A separator to look at: its offset, and above that its column.
constexpr int kColumnShift = 24;
constexpr uint32_t kOffsetMask = (1 << kColumnShift) - 1;

HWY_INLINE uint32_t common_prefix(const char* one, const char* other) {
  using Tag = hn::CappedTag<uint8_t, kMostAfter>;
  uint64_t equal = 0;
  for (size_t i = 0; i < kMostAfter; i += hn::Lanes(Tag())) {
    const auto bytes = [&](const char* at) {
      return hn::LoadU(Tag(), reinterpret_cast<const uint8_t*>(at + i));
    };
    equal |= bits_of<Tag>(hn::Eq(bytes(one), bytes(other))) << i;
  }
  return lowest_bit(~equal);
}

HWY_INLINE uint32_t common_suffix(const char* one, const char* other) {
  const uint64_t different = load<uint64_t>(one - kMostBefore) ^ load<uint64_t>(other - kMostBefore);
  return lowest_bit(__builtin_bswap64(different | 1)) / 8;
}

// No loop here branches on the data, which is where a general search spends its time.
class Search {
 public:
  Search(const char* text, const FieldMatcher::Widths& widths, uint32_t* last_seen, ZSTD_Sequence* out)
      : text_(text), widths_(widths), last_seen_(last_seen), out_(out) {}

  template <bool kCounts>
  void add_block(uint32_t begin, uint32_t end, FieldMatcher::Savings* savings) {
    matched_ = begin;
    for (uint32_t at = std::max(begin, kMostBefore + 1); at + 64 + kMostAfter <= end; at += kStrip)
      add_matches<kCounts>(find_probes(at, std::min(kStrip, end - kMostAfter - at) / 64), savings);
    *out_++ = {0, end - matched_, 0, 0};
  }

  ZSTD_Sequence* end() const { return out_; }

 private:
  HWY_NOINLINE std::span<const uint32_t> find_probes(uint32_t at, uint32_t words) {
    uint32_t* end = probes_;
    for (; words > 0; --words, at += 64) {
      uint64_t separators = 0;
#pragma GCC unroll 5
      for (const char byte : {',', ';', '\t', '|', '\n'}) separators |= equal_mask(text_ + at, splat(byte));
      end = append_bit_offsets(end, at, separators);
    }
    uint32_t column = column_;
    uint32_t* kept = probes_;
    for (const uint32_t offset : std::span(probes_, end)) {
      column = (column + 1) & (text_[offset] == '\n' ? 0 : FieldMatcher::kColumns - 1);
      *kept = offset | column << kColumnShift;
      kept += widths_[column] != 0 ? 1 : 0;
    }
    column_ = column;
    return {probes_, kept};
  }

  template <bool kCounts>
  HWY_NOINLINE void add_matches(std::span<const uint32_t> probes, FieldMatcher::Savings* savings) {
    const char* const text = text_;
    uint32_t* const last_seen = last_seen_;
    // In a loop of its own, as one long chain of loads would stall.
    for (size_t i = 0; i < probes.size(); ++i) {
      const uint32_t at = probes[i] & kOffsetMask;
      const auto [low, high] = first_bytes(text + at, widths_[probes[i] >> kColumnShift]);
      const uint64_t hash = low * 0x9E3779B97F4A7C15 + high * 0xD6E8FEB86659FD93;
      earlier_[i] = std::exchange(last_seen[hash >> (64 - kHashBits)], at);
    }
    uint32_t matched = matched_;
    ZSTD_Sequence* out = out_;
    for (size_t i = 0; i < probes.size(); ++i) {
      const uint32_t at = probes[i] & kOffsetMask;
      const uint32_t earlier = earlier_[i];
      const uint32_t begin = std::max(at - common_suffix(text + at, text + earlier), matched);
      const uint32_t end = at + common_prefix(text + at, text + earlier);
      const uint32_t is_match = end >= begin + kShortestMatch ? 1 : 0;
      *out = {at - earlier, begin - matched, end - begin, 0};
      out += is_match;
      matched += (end - matched) & -is_match;
      // A literal takes about four bits, and a match its offset and about four more.
      if (kCounts && is_match != 0)
        (*savings)[probes[i] >> kColumnShift] += 4 * int64_t{end - begin} - std::bit_width(at - earlier) - 4;
    }
    matched_ = matched;
    out_ = out;
  }

  const char* text_;
  const FieldMatcher::Widths& widths_;
  uint32_t* last_seen_;
  ZSTD_Sequence* out_;
  uint32_t matched_ = 0;
  uint32_t column_ = 0;
  uint32_t probes_[kStrip + 8];
  uint32_t earlier_[kStrip];
};

void match_fields(std::string_view text, const FieldMatcher::Widths& widths, std::vector<uint32_t>& last_seen,
                  Buffer& sequences, FieldMatcher::Savings* savings) {
  last_seen.assign(1 << kHashBits, kMostBefore);
  const size_t blocks = (text.size() + ZSTD_BLOCKSIZE_MAX - 1) / ZSTD_BLOCKSIZE_MAX;
  char* const room = sequences.prepare((text.size() / kShortestMatch + blocks) * sizeof(ZSTD_Sequence));
  Search search(text.data(), widths, last_seen.data(), reinterpret_cast<ZSTD_Sequence*>(room));
  for (size_t block = 0; block < blocks; ++block) {
    const size_t begin = text.size() * block / blocks;
    const size_t end = text.size() * (block + 1) / blocks;
    savings != nullptr ? search.add_block<true>(begin, end, savings)
                       : search.add_block<false>(begin, end, savings);
  }
  sequences.commit(reinterpret_cast<char*>(search.end()));
}

}  // namespace
}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {

HWY_EXPORT(match_fields);

std::span<const ZSTD_Sequence> FieldMatcher::match(std::string_view text, Savings* savings) {
  sequences_.clear();
  HWY_DYNAMIC_DISPATCH(match_fields)(text, widths_, last_seen_, sequences_, savings);
  return {reinterpret_cast<ZSTD_Sequence*>(sequences_.data()), sequences_.size() / sizeof(ZSTD_Sequence)};
}

FieldMatcher::Savings FieldMatcher::savings_in(std::string_view text) {
  Savings savings{};
  match(text, &savings);
  return savings;
}

void FieldMatcher::learn(std::string_view text) {
  Widths best{};
  Savings most{};
  for (const uint8_t width : {5, 7, 9, 13}) {
    widths_.fill(width);
    const Savings savings = savings_in(text);
    for (size_t column = 0; column < kColumns; ++column) {
      if (savings[column] <= most[column]) continue;
      most[column] = savings[column];
      best[column] = width;
    }
  }
  // A column may gain little once its neighbour's matches are longer.
  widths_ = best;
  const Savings savings = savings_in(text);
  const int64_t worth_a_look = std::ranges::count(text, '\n') * 4;
  for (size_t column = 0; column < kColumns; ++column) {
    if (savings[column] < worth_a_look) widths_[column] = 0;
  }
}

}  // namespace wring
#endif
