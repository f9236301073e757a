#include "filters/hex_rows.h"

#include <utf8proc.h>

#include <algorithm>
#include <bit>

namespace wring {
namespace {

using Layout = HexOptions::Layout;

constexpr size_t kWidestOffset = 16 + 2;
constexpr char kRed = '1';
constexpr char kGreen = '2';
constexpr char kYellow = '3';
constexpr char kCyan = '6';

size_t columns_of(const HexOptions& options) {
  if (options.columns.value_or(0) > 0) return options.columns.value_or(0);
  return options.layout == Layout::rows ? 16 : options.layout == Layout::plain ? 30 : 64;
}

// Eight lower-case digits, first digit in the lowest byte.
uint64_t eight_digits(uint32_t value) {
  constexpr uint64_t kEach = 0x0101010101010101;
  uint64_t nibbles = value;
  nibbles = (nibbles | nibbles << 16) & 0x0000FFFF0000FFFF;
  nibbles = (nibbles | nibbles << 8) & 0x00FF00FF00FF00FF;
  nibbles = __builtin_bswap64((nibbles | nibbles << 4) & 15 * kEach);
  return nibbles + '0' * kEach + ((nibbles + 6 * kEach) >> 4 & kEach) * ('a' - '0' - 10);
}

char* put_offset(uint64_t offset, char* out) {
  for (int shift = (static_cast<int>(std::bit_width(offset)) - 1) & ~3; shift >= 32; shift -= 4) {
    *out++ = hex_digit(offset >> shift, LetterCase::lower);
  }
  out = store(out, eight_digits(static_cast<uint32_t>(offset)));
  return std::copy_n(": ", 2, out);
}

// The terminal columns that a character takes; 0 if it is not safe or useful to show.
size_t shown_width(char32_t code) {
  const auto* property = utf8proc_get_property(static_cast<int32_t>(code));
  const bool visible =
      property->category >= UTF8PROC_CATEGORY_LU && property->category <= UTF8PROC_CATEGORY_SO;
  return visible || code == ' ' ? property->charwidth : 0;
}

char colour_of(const MarkedBytes& bytes, size_t at) {
  if (bytes.mark(at) == MarkedBytes::Mark::bad) return kRed;
  char32_t code = static_cast<uint8_t>(bytes.settled()[at]);
  if (bytes.has_codes()) code = bytes.code(at);
  return code >= 0x80 ? kCyan : code <= ' ' ? kYellow : kGreen;
}

}  // namespace

HexRows::HexRows(const HexOptions& options)
    : options_(options),
      columns_(columns_of(options)),
      group_(options.group == 0 || options.layout == Layout::plain ? columns_
                                                                   : std::min(options.group, columns_)),
      digits_width_(2 * columns_ + (columns_ - 1) / group_ + 2) {}

void HexRows::append_rows(std::string_view padded, uint64_t offset, Buffer& out) {
  // Slices keep the digits in the fastest cache between their encoding and their layout.
  const size_t slice = std::max<size_t>(4 * kKiB / columns_, 1) * columns_;
  for (size_t at = 0; at < padded.size(); at += slice)
    append_slice(padded.substr(at, slice), offset + at, out);
}

void HexRows::append_slice(std::string_view padded, uint64_t offset, Buffer& out) {
  const size_t columns = columns_;
  const size_t group_width = 2 * group_;
  const size_t digits_width = digits_width_;
  const bool plain = options_.layout == Layout::plain;
  char* digits = digits_.prepare(2 * padded.size());
  char* text = text_.prepare(padded.size());
  encode_hex(padded, options_.letters, digits);
  if (!plain) dot_unprintable(padded, text);

  char* to = out.prepare((padded.size() / columns + 1) * (kWidestOffset + digits_width + columns + 1));
  for (size_t at = 0; at < padded.size(); at += columns) {
    const size_t size = std::min(columns, padded.size() - at);
    if (plain) {
      to = copy_padded(to, digits + 2 * at, 2 * size);
    } else {
      char* const start = put_offset(offset + at, to);
      to = start;
      const char* from = digits + 2 * at;
      const char* const end = from + 2 * size;
      for (; from + group_width < end; from += group_width)
        to = store(copy_padded(to, from, group_width), ' ');
      to = std::copy_n("  ", 2, copy_padded(to, from, end - from));
      if (size < columns) std::fill(to, start + digits_width, ' ');
      to = copy_padded(start + digits_width, text + at, size);
    }
    *to++ = '\n';
  }
  out.commit(to);
}

void HexRows::append_row(const MarkedBytes& bytes, size_t from, size_t to, uint64_t offset, Buffer& out) {
  constexpr size_t kMostPerByte = 40;  // Three colour changes, the digits and a character.
  char* const start = out.prepare(3 * (kWidestOffset + kMostPerByte) + columns_ * kMostPerByte);
  char* end = options_.layout == Layout::plain ? start : put_offset(offset, start);
  const ptrdiff_t indent = end - start;
  if (options_.layout == Layout::over) {
    end = put_text(bytes, from, to, end);
    for (const int shift : {4, 0})
      end = put_nibbles(bytes, from, to, shift, std::fill_n(store(end, '\n'), indent, ' '));
  } else {
    end = put_digits(bytes, from, to, end);
  }
  if (options_.layout == Layout::rows) {
    const size_t size = to - from;
    end = put_text(bytes, from, to, std::fill_n(end, digits_width_ - 2 * size - (size - 1) / group_, ' '));
  }
  out.commit(store(end, '\n'));
}

char* HexRows::put_digits(const MarkedBytes& bytes, size_t from, size_t to, char* out) {
  for (size_t at = from, in_group = 0; at < to; ++at, ++in_group) {
    if (in_group == group_) {
      *out++ = ' ';
      in_group = 0;
    }
    const auto byte = static_cast<uint8_t>(bytes.settled()[at]);
    out = store(paint(bytes, at, out), hex_digit(byte >> 4, options_.letters));
    *out++ = hex_digit(byte, options_.letters);
  }
  return unpaint(out);
}

char* HexRows::put_nibbles(const MarkedBytes& bytes, size_t from, size_t to, int shift, char* out) {
  for (size_t at = from; at < to; ++at) {
    out = store(paint(bytes, at, out),
                hex_digit(static_cast<uint8_t>(bytes.settled()[at]) >> shift, options_.letters));
  }
  return unpaint(out);
}

char* HexRows::put_text(const MarkedBytes& bytes, size_t from, size_t to, char* out) {
  for (size_t at = from; at < to; ++at) {
    out = paint(bytes, at, out);
    const char32_t code = bytes.has_codes() ? bytes.code(at) : static_cast<uint8_t>(bytes.settled()[at]);
    if (code == CharDecoder::kNoCode) {
      // A wide character already covers its second byte's place.
      if (at == from || shown_width(bytes.code(at - 1)) < 2) *out++ = ' ';
    } else if (code >= ' ' && code <= '~') {
      *out++ = static_cast<char>(code);
    } else if (bytes.has_codes() && bytes.mark(at) != MarkedBytes::Mark::bad && shown_width(code) > 0) {
      const std::string character = encode_character(code);
      out = std::copy(character.begin(), character.end(), out);
    } else {
      *out++ = '.';
    }
  }
  return unpaint(out);
}

char* HexRows::paint(const MarkedBytes& bytes, size_t at, char* out) {
  if (!options_.colour) return out;
  const bool continues = bytes.has_codes() && bytes.code(at) == CharDecoder::kNoCode && colour_ != 0;
  const char colour = continues ? colour_ : colour_of(bytes, at);
  if (colour == std::exchange(colour_, colour)) return out;
  out = std::copy_n(colour == kRed ? "\x1B[1;3" : "\x1B[0;3", 5, out);
  return store(store(out, colour), 'm');
}

char* HexRows::unpaint(char* out) {
  return std::exchange(colour_, 0) == 0 ? out : std::copy_n("\x1B[0m", 4, out);
}

}  // namespace wring
