// Each 64 bytes become masks of quotes, delimiters and line ends. The quotes' running parity says which of
// the others are structure. That holds only if every quote opens a field, closes one or is doubled, which the
// same masks verify.
#include "format/csv_index.h"

#include <bit>

#include "format/line_ends.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/csv_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

// The text goes a strip at a time through three short loops, which keeps each in registers and lets the
// middle one work on several masks at once.
constexpr size_t kStripWords = 64;
using WordTag = hn::CappedTag<uint64_t, 4>;
using Words = hn::Vec<WordTag>;

// A bit per byte of the strip, after the last word of the strip before.
struct Masks {
  uint64_t words[1 + kStripWords + 4] = {};

  uint64_t& operator[](size_t word) { return words[1 + word]; }
  HWY_INLINE Words at(size_t word) const { return hn::LoadU(WordTag(), words + 1 + word); }
  HWY_INLINE Words before(size_t word) const { return hn::LoadU(WordTag(), words + word); }
  HWY_INLINE void set(size_t word, Words bits) { hn::StoreU(bits, WordTag(), words + 1 + word); }
  void next_strip() { words[0] = words[kStripWords]; }
};

// The bits moved one byte on.
HWY_INLINE Words after(Words bits, Words previous) {
  return hn::Or(hn::ShiftLeft<1>(bits), hn::ShiftRight<63>(previous));
}

HWY_INLINE bool any(Words bits) { return !hn::AllTrue(WordTag(), hn::Eq(bits, hn::Zero(WordTag()))); }

class StripScanner {
 public:
  StripScanner(std::string_view text, const CsvShape& shape, CsvIndex& index)
      : text_(text), shape_(shape), index_(index) {
    delimiters_.words[0] = ~uint64_t{0};
    index_.has_doubled_quotes = false;
  }

  // Returns the end of the offsets, or null for irregular quotes or line ends.
  uint32_t* scan(uint32_t* out) {
    for (size_t offset = 0; offset < text_.size(); offset += 64 * kStripWords) {
      const size_t bytes = std::min(text_.size() - offset, 64 * kStripWords);
      const size_t words = (bytes + 63) / 64;
      // Blocks without quotes or without CRs get loops that do not look for them.
      const bool regular = index_.has_quotes ? (index_.has_cr ? classify<true, true>(offset, bytes)
                                                              : classify<true, false>(offset, bytes))
                                             : (index_.has_cr ? classify<false, true>(offset, bytes)
                                                              : classify<false, false>(offset, bytes));
      if (!regular) return nullptr;
      if (index_.has_quotes && !index_.has_needless_quotes) find_needless_quotes(words);
      if (has_ends_) out = append_offsets(out, static_cast<uint32_t>(offset), words);
      for (Masks* masks : {&delimiters_, &lf_, &cr_, &quotes_, &inside_}) masks->next_strip();
    }
    index_.lines += index_.records;
    return out;
  }

 private:
  template <bool kQuotes, bool kCr>
  HWY_INLINE void find_bytes(const char* strip, size_t bytes) {
    const Bytes delimiter = splat(shape_.delimiter);
    const Bytes quote = splat(shape_.quote.value_or(0));
    const size_t words = (bytes + 63) / 64;
    for (size_t i = 0; i < words; ++i) {
      const char* const at = strip + 64 * i;
      const uint64_t delimiters = equal_mask(at, delimiter);
      const uint64_t lf = equal_mask(at, splat('\n'));
      const uint64_t cr = kCr ? equal_mask(at, splat('\r')) : 0;
      const uint64_t quotes = kQuotes ? equal_mask(at, quote) : 0;
      delimiters_[i] = delimiters;
      lf_[i] = lf;
      if (kCr) cr_[i] = cr;
      if (kQuotes) quotes_[i] = quotes;
    }
    if (bytes == 64 * kStripWords) return;
    // Past the text stand delimiters, which make nothing irregular and are left out of the offsets.
    const uint64_t valid = (uint64_t{1} << bytes % 64) - 1;
    for (size_t i = bytes / 64, first = i; i < first + 4; ++i) {
      const uint64_t kept = i == first ? valid : 0;
      delimiters_[i] |= ~kept;
      for (Masks* masks : {&lf_, &cr_, &quotes_}) (*masks)[i] &= kept;
    }
  }

  template <bool kQuotes, bool kCr>
  HWY_NOINLINE bool classify(size_t offset, size_t bytes) {
    find_bytes<kQuotes, kCr>(text_.data() + offset, bytes);
    const size_t words = ((bytes + 63) / 64 + 3) / 4 * 4;
    if constexpr (kQuotes) {
      uint64_t inside = inside_.words[0];
      for (size_t i = 0; i < words; ++i) {
        inside_[i] = inside =
            prefix_xor(quotes_[i]) ^ static_cast<uint64_t>(static_cast<int64_t>(inside) >> 63);
      }
    }
    const Words none = hn::Zero(WordTag());
    Words irregular = none;
    Words doubled = none;
    Words all_ends = none;
    Words quoted_line_ends = none;
    for (size_t i = 0; i < words; i += hn::Lanes(WordTag())) {
      const Words inside = kQuotes ? inside_.at(i) : none;
      const Words cr = kCr ? cr_.at(i) : none;
      const Words cr_before = kCr ? cr_.before(i) : none;
      const Words after_cr = after(cr, cr_before);
      const Words line_ends = cr | hn::AndNot(after_cr, lf_.at(i));
      irregular |= hn::AndNot(inside, cr & after_cr);
      line_ends_.set(i, line_ends);
      const Words ends = hn::AndNot(inside, delimiters_.at(i) | line_ends);
      ends_.set(i, ends);
      all_ends |= ends;
      if constexpr (kQuotes) {
        const Words quotes = quotes_.at(i);
        const Words separators = delimiters_.at(i) | lf_.at(i) | cr;
        const Words boundary_before = delimiters_.before(i) | lf_.before(i) | cr_before | quotes_.before(i);
        const Words opening = quotes & inside;
        const Words after_closing =
            after(hn::AndNot(inside, quotes), hn::AndNot(inside_.before(i), quotes_.before(i)));
        irregular |= hn::AndNot(after(separators | quotes, boundary_before), opening) |
                     hn::AndNot(separators | quotes, after_closing);
        doubled |= after_closing & quotes;
        quoted_line_ends |= line_ends & inside;
        plain_.set(i, hn::AndNot(separators | after_closing, inside | quotes));
        starts_.set(i, hn::AndNot(after_closing, opening));
      }
    }
    if (bytes % 64 != 0) ends_[bytes / 64] &= (uint64_t{1} << bytes % 64) - 1;
    has_ends_ = any(all_ends);
    index_.has_doubled_quotes |= any(doubled);
    if (any(quoted_line_ends)) count_quoted_lines(words);
    return !any(irregular);
  }

  void count_quoted_lines(size_t words) {
    for (size_t i = 0; i < words; ++i) {
      index_.lines += std::popcount(line_ends_[i] & inside_[i]);
      line_ends_[i] &= ~inside_[i];
    }
  }

  // A carry starts at each field's opening quote and runs through plain bytes and a closing quote. A
  // separator or the second of doubled quotes stops it inside the quotes; if it gets out, they were needless.
  HWY_NOINLINE void find_needless_quotes(size_t words) {
    uint64_t needless = 0;
    uint64_t carry = carry_;
    for (size_t i = 0; i < words; ++i) {
      uint64_t sum = 0;
      carry = __builtin_add_overflow(plain_[i], starts_[i] | carry, &sum) ? 1 : 0;
      needless |= sum & ~(plain_[i] | inside_[i]);
    }
    carry_ = carry;
    index_.has_needless_quotes = needless != 0;
  }

  HWY_NOINLINE uint32_t* append_offsets(uint32_t* out, uint32_t base, size_t words) {
    size_t records = 0;
    for (size_t i = 0; i < words; ++i, base += 64) {
      records += std::popcount(line_ends_[i]);
      out = append_bit_offsets(out, base, ends_[i]);
    }
    index_.records += records;
    return out;
  }

  std::string_view text_;
  const CsvShape& shape_;
  CsvIndex& index_;
  Masks delimiters_, lf_, cr_, quotes_, inside_;
  Masks line_ends_, ends_, plain_, starts_;
  uint64_t carry_ = 0;
  bool has_ends_ = false;  // Or else the strip lies inside one field.
};

uint32_t* mark_ends(std::string_view text, const CsvShape& shape, uint32_t* out, CsvIndex& index) {
  return StripScanner(text, shape, index).scan(out);
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {
HWY_EXPORT(mark_ends);

namespace {

// As many line ends as records were seen, so if each stands where it should, every record has the right
// width.
bool records_are_regular(const CsvIndex& index, const CsvShape& shape) {
  const bool skips_blank = !shape.keeps_blank && shape.width > 1;
  const uint32_t* last = index.ends - 1;
  for (size_t record = 0; record < index.records; ++record) {
    const uint32_t begin = *last + 1;
    last += shape.width;
    if (!ends_line(index.text[*last])) return false;
    const uint32_t size = *last - begin;
    if (size <= shape.width && skips_blank && (size < shape.width || index.text[begin] == '\n')) return false;
  }
  return true;
}

}  // namespace

std::optional<CsvIndex> index_csv(std::string_view padded, const CsvShape& shape, Arena& arena) {
  constexpr size_t kOverrun = 16;
  uint32_t* const ends = arena.array<uint32_t>(padded.size() + kOverrun) + 1;
  ends[-1] = UINT32_MAX;
  CsvIndex index{.text = padded.data(), .ends = ends};
  index.has_quotes = shape.quote && padded.find(*shape.quote) != std::string_view::npos;
  index.has_cr = padded.find('\r') != std::string_view::npos;
  uint32_t* const ends_end = HWY_DYNAMIC_DISPATCH(mark_ends)(padded, shape, ends, index);
  arena.shrink_to(reinterpret_cast<char*>(ends_end != nullptr ? ends_end : ends));
  const size_t fields = index.records * shape.width;
  if (ends_end == nullptr || ends + fields > ends_end || !records_are_regular(index, shape))
    return std::nullopt;

  index.consumed = static_cast<uint32_t>(ends[static_cast<ptrdiff_t>(fields) - 1] + 1);
  if (index.consumed > 0 && padded.substr(index.consumed - 1, 2) == "\r\n") ++index.consumed;
  if (index.records == 0) index.lines = 0;
  if (index.lines > index.records) index.lines -= count_line_ends(padded.substr(index.consumed));
  return index;
}

}  // namespace wring
#endif
