// Each 64 bytes become masks of quotes, delimiters and line ends. The quotes' running parity says which of
// the others are structure. That holds only if every quote opens a field, closes one or is doubled, which the
// same masks verify.
#include "format/csv_index.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/csv_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

// The bits moved one byte on, with the previous 64 bytes' last bit coming in.
HWY_INLINE uint64_t after(uint64_t bits, uint64_t previous) { return bits << 1 | previous >> 63; }

// Writes several offsets at a time whether or not they exist, which avoids unpredictable branches.
template <int kCount>
HWY_INLINE void write_offsets(uint32_t* out, uint32_t base, uint64_t& bits) {
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) {
    uint32_t offset = base + static_cast<uint32_t>(std::countr_zero(bits));
    asm("" : "+r"(offset));  // Keeps the compiler from packing the offsets into vectors, which is slower.
    out[i] = offset;
    bits &= bits - 1;
  }
}

HWY_INLINE uint32_t* append_offsets(uint32_t* out, uint32_t base, uint64_t bits) {
  uint32_t* const end = out + std::popcount(bits);
  write_offsets<8>(out, base, bits);
  for (out += 8; out < end; out += 4) write_offsets<4>(out, base, bits);
  return end;
}

// Blocks without quotes or without CRs get a loop that does not look for them.
template <bool kQuotes, bool kCr>
HWY_INLINE bool mark_ends(std::string_view text, const CsvShape& shape, uint32_t*& out, CsvIndex& index) {
  const Bytes delimiter = splat(shape.delimiter);
  const Bytes quote = splat(shape.quote.value_or(0));
  uint64_t last_cr = 0;
  uint64_t last_inside = 0;
  uint64_t last_closing = 0;
  uint64_t last_boundary = ~uint64_t{0};
  uint64_t last_bare_closing = 0;
  uint64_t carry = 0;
  uint64_t irregular = 0;
  uint64_t needless = 0;
  uint64_t doubled = 0;
  size_t records = 0;
  size_t lines = 0;
  uint32_t* next = out;
  for (size_t offset = 0; offset < text.size(); offset += 64) {
    const char* const at = text.data() + offset;
    const uint64_t valid =
        text.size() - offset >= 64 ? ~uint64_t{0} : (uint64_t{1} << (text.size() - offset)) - 1;
    const uint64_t delimiters = equal_mask(at, delimiter) & valid;
    const uint64_t lf = equal_mask(at, splat('\n')) & valid;
    const uint64_t cr = kCr ? equal_mask(at, splat('\r')) & valid : 0;
    const uint64_t after_cr = after(cr, last_cr);
    const uint64_t line_ends = cr | (lf & ~after_cr);
    last_cr = cr;
    uint64_t inside = 0;
    if constexpr (kQuotes) {
      const uint64_t quotes = equal_mask(at, quote) & valid;
      const uint64_t boundary = delimiters | lf | cr | quotes;
      inside = prefix_xor(quotes) ^ static_cast<uint64_t>(static_cast<int64_t>(last_inside) >> 63);
      const uint64_t opening = quotes & inside;
      const uint64_t closing = quotes ^ opening;
      const uint64_t after_closing = after(closing, last_closing);
      irregular |= (opening & ~after(boundary, last_boundary)) | (after_closing & ~boundary & valid);
      doubled |= after_closing & quotes;
      // A carry started at a field's opening quote reaches its closing one only if nothing special is
      // between.
      const auto sum =
          static_cast<unsigned __int128>(inside & (~boundary | quotes)) + (opening & ~after_closing) + carry;
      const uint64_t bare_closing = static_cast<uint64_t>(sum) & closing;
      needless |= after(bare_closing, last_bare_closing) & ~quotes;
      carry = static_cast<uint64_t>(sum >> 64);
      last_inside = inside;
      last_closing = closing;
      last_boundary = boundary;
      last_bare_closing = bare_closing;
      lines += std::popcount(line_ends);
    }
    irregular |= cr & after_cr & ~inside;
    records += std::popcount(line_ends & ~inside);
    next = append_offsets(next, static_cast<uint32_t>(offset), (delimiters | line_ends) & ~inside);
  }
  out = next;
  index.records = records;
  index.lines = kQuotes ? lines : records;
  index.has_needless_quotes = needless != 0;
  index.has_doubled_quotes = doubled != 0;
  return irregular == 0;
}

bool mark_all_ends(std::string_view text, const CsvShape& shape, uint32_t*& out, CsvIndex& index) {
  if (index.has_quotes) {
    return index.has_cr ? mark_ends<true, true>(text, shape, out, index)
                        : mark_ends<true, false>(text, shape, out, index);
  }
  return index.has_cr ? mark_ends<false, true>(text, shape, out, index)
                      : mark_ends<false, false>(text, shape, out, index);
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {
HWY_EXPORT(mark_all_ends);

namespace {

bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// As many line ends as records were seen, so if each stands where it should, every record has the right
// width.
bool records_are_regular(const CsvIndex& index, const CsvShape& shape) {
  const bool skips_blank = !shape.keeps_blank && shape.width > 1;
  const uint32_t* last = index.ends - 1;
  for (size_t record = 0; record < index.records; ++record) {
    const uint32_t begin = *last + 1;
    last += shape.width;
    if (!is_line_end(index.text[*last])) return false;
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
  uint32_t* ends_end = ends;
  const bool regular = HWY_DYNAMIC_DISPATCH(mark_all_ends)(padded, shape, ends_end, index);
  arena.shrink_to(reinterpret_cast<char*>(ends_end));
  const size_t fields = index.records * shape.width;
  if (!regular || ends + fields > ends_end || !records_are_regular(index, shape)) return std::nullopt;

  index.consumed = static_cast<uint32_t>(ends[static_cast<ptrdiff_t>(fields) - 1] + 1);
  if (index.consumed > 0 && padded.substr(index.consumed - 1, 2) == "\r\n") ++index.consumed;
  for (size_t i = index.consumed; i < padded.size() && index.lines > index.records; ++i) {
    if (padded[i] == '\r' || (padded[i] == '\n' && padded[i - 1] != '\r')) --index.lines;
  }
  return index;
}

}  // namespace wring
#endif
