#include "format/mainframe_numbers.h"

#include <algorithm>

#include "data/digits.h"

namespace wring {
namespace {

constexpr Number kInvalid{.kind = Number::Kind::text};

Number missing_if_blank(std::string_view bytes) {
  const bool is_blank = bytes.find_first_not_of(bytes[0]) == std::string_view::npos;
  return is_blank && (bytes[0] == 0 || bytes[0] == ' ' || bytes[0] == '\x40') ? Number() : kInvalid;
}

bool is_minus(unsigned sign) { return sign == 0xD || sign == 0xB; }

// `digit_at` gives over 9 for what is no digit.
template <class DigitAt>
Number from_digits(size_t count, bool is_negative, int decimals, const DigitAt& digit_at) {
  bool is_valid = true;
  const auto sum = [&](auto units) {
    for (size_t i = 0; i < count; ++i) {
      const unsigned digit = digit_at(i);
      is_valid &= digit <= 9 && (count - i <= kMaxDigits || digit == 0);
      units = units * 10 + digit;
    }
    return static_cast<UInt128>(units);
  };
  const UInt128 units = count <= kWordDigits ? sum(uint64_t{0}) : sum(UInt128{0});
  return is_valid ? with_decimals(static_cast<Int128>(is_negative ? -units : units), decimals) : kInvalid;
}

}  // namespace

Number with_decimals(Int128 units, int decimals) {
  if (decimals > kMaxDigits || (decimals < 0 && !shift_left(units, -decimals)) || !fits_decimal(units))
    return kInvalid;
  return Number::decimal(units, std::max(decimals, 0));
}

Number read_packed(std::string_view bytes, const FixedField& field) {
  const unsigned sign = bytes.back() & 0xF;
  if (sign <= 9) return missing_if_blank(bytes);
  return from_digits(bytes.size() * 2 - 1, is_minus(sign), field.decimals, [&](size_t i) {
    return static_cast<uint8_t>(bytes[i / 2]) >> (i % 2 == 0 ? 4 : 0) & 0xFU;
  });
}

Number read_zoned(std::string_view bytes, const FixedField& field, bool is_ebcdic) {
  const char space = is_ebcdic ? '\x40' : ' ';
  while (bytes.size() > 1 && bytes[0] == space) bytes.remove_prefix(1);
  if (bytes[0] == space || bytes[0] == 0) return missing_if_blank(bytes);
  const size_t signed_at = field.sign_leads ? 0 : bytes.size() - 1;
  const auto byte = static_cast<uint8_t>(bytes[signed_at]);
  const uint8_t zero = is_ebcdic ? 0xF0 : '0';
  unsigned signed_digit = static_cast<uint8_t>(byte - zero);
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
  return from_digits(bytes.size(), is_negative, field.decimals, [&](size_t i) {
    return i == signed_at ? signed_digit : static_cast<uint8_t>(bytes[i] - zero);
  });
}

Number read_binary(std::string_view bytes, const FixedField& field) {
  UInt128 bits = field.is_signed && (bytes[0] & 0x80) != 0 ? ~UInt128{0} : 0;
  for (const unsigned char byte : bytes) bits = bits << 8 | byte;
  return with_decimals(static_cast<Int128>(bits), field.decimals);
}

}  // namespace wring
