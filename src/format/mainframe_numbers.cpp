// Each reader takes a field a word at a time, from its end: only the first word may be partly filled.
#include "format/mainframe_numbers.h"

#include "data/digits.h"

namespace wring {
namespace {

constexpr Number kInvalid{.kind = Number::Kind::text};
constexpr size_t kWord = sizeof(uint64_t);

Number missing_if_blank(std::string_view bytes) {
  const bool is_blank = bytes.find_first_not_of(bytes[0]) == std::string_view::npos;
  return is_blank && (bytes[0] == 0 || bytes[0] == ' ' || bytes[0] == '\x40') ? Number() : kInvalid;
}

bool is_minus(unsigned sign) { return sign == 0xD || sign == 0xB; }

// The value of a word's digits.
struct Piece {
  uint64_t value;
  int digits;
  bool is_valid;
};

// `piece_of(at, size)` reads up to a word of the field's `size` bytes.
template <class PieceOf>
inline Number from_pieces(size_t size, bool is_negative, int decimals, const PieceOf& piece_of) {
  size_t at = (size - 1) % kWord + 1;
  const Piece first = piece_of(0, at);
  if (!first.is_valid) return kInvalid;
  const auto value = static_cast<int64_t>(first.value);
  if (at == size && decimals >= 0 && decimals <= kMaxDigits)
    return Number::integer(is_negative ? -value : value, decimals);
  Int128 units = value;
  for (; at < size; at += kWord) {
    const Piece next = piece_of(at, kWord);
    if (!next.is_valid || !shift_left(units, next.digits) || !fits_decimal(units)) return kInvalid;
    units += next.value;
  }
  return with_decimals(is_negative ? -units : units, decimals);
}

inline Number read_packed(std::string_view bytes, const FixedField& field) {
  const unsigned sign = bytes.back() & 0xF;
  if (sign <= 9) return missing_if_blank(bytes);
  return from_pieces(bytes.size(), is_minus(sign), field.decimals, [&](size_t at, size_t size) {
    const int signs = at + size == bytes.size() ? 1 : 0;
    uint64_t word = __builtin_bswap64(load<uint64_t>(bytes.data() + at)) >> (64 - 8 * size + 4 * signs);
    const bool is_valid = (word >> 3 & (word >> 2 | word >> 1) & every_byte(0x11)) == 0;
    word -= (word >> 4 & every_byte(0x0F)) * (0x10 - 10);
    word -= (word >> 8 & 0x00FF00FF00FF00FFU) * (0x100 - 100);
    word -= (word >> 16 & 0x0000FFFF0000FFFFU) * (0x10000 - 10000);
    return Piece{(word >> 32) * 100'000'000 + static_cast<uint32_t>(word), 16 - signs, is_valid};
  });
}

inline Number read_zoned(std::string_view bytes, const FixedField& field, bool is_ebcdic) {
  const char space = is_ebcdic ? '\x40' : ' ';
  while (bytes.size() > 1 && bytes[0] == space) bytes.remove_prefix(1);
  if (bytes[0] == space || bytes[0] == 0) return missing_if_blank(bytes);
  const size_t signed_at = field.sign_leads ? 0 : bytes.size() - 1;
  const auto byte = static_cast<uint8_t>(bytes[signed_at]);
  const uint8_t zero = is_ebcdic ? 0xF0 : '0';
  uint64_t signed_digit = byte ^ zero;
  bool is_negative = false;
  if (is_ebcdic) {
    signed_digit = byte >= 0xA0 ? byte & 0xF : 0xF;
    is_negative = is_minus(byte >> 4);
  } else if (signed_digit > 9) {
    const size_t index = std::string_view("{ABCDEFGHI}JKLMNOPQRpqrstuvwxy").find(bytes[signed_at]);
    if (index == std::string_view::npos) return kInvalid;
    signed_digit = index % 10;
    is_negative = index >= 10;
  }
  return from_pieces(bytes.size(), is_negative, field.decimals, [&](size_t at, size_t size) {
    uint64_t word = load<uint64_t>(bytes.data() + at) ^ every_byte(zero);
    if (signed_at - at < size) word ^= (signed_digit ^ byte ^ zero) << 8 * (signed_at - at);
    word <<= 64 - 8 * size;
    return Piece{value_of_digits(word), 8, non_digits(word) == 0};
  });
}

Number read_binary(std::string_view bytes, const FixedField& field) {
  UInt128 bits = field.is_signed && (bytes[0] & 0x80) != 0 ? ~UInt128{0} : 0;
  for (const unsigned char byte : bytes) bits = bits << 8 | byte;
  return with_decimals(static_cast<Int128>(bits), field.decimals);
}

template <class Read>
bool read_each(std::span<const Field> fields, Number* out, const Read& read) {
  bool any_text = false;
  for (const Field& field : fields) {
    any_text |= (new (out++) Number(field.missing() ? Number() : read(field.view())))->is_text();
  }
  return any_text;
}

}  // namespace

Number with_decimals(Int128 units, int decimals) {
  if (decimals > kMaxDigits || (decimals < 0 && !shift_left(units, -decimals)) || !fits_decimal(units))
    return kInvalid;
  return Number::decimal(units, std::max(decimals, 0));
}

bool read_mainframe_numbers(std::span<const Field> fields, const FixedField& field, bool is_ebcdic,
                            Number* out) {
  using Bytes = std::string_view;
  if (field.type == FixedField::Type::packed)
    return read_each(fields, out, [&](Bytes bytes) { return read_packed(bytes, field); });
  if (field.type == FixedField::Type::zoned)
    return read_each(fields, out, [&](Bytes bytes) { return read_zoned(bytes, field, is_ebcdic); });
  return read_each(fields, out, [&](Bytes bytes) { return read_binary(bytes, field); });
}

}  // namespace wring
