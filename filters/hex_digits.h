// Bytes as hex digits, and back.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace wring {

enum class LetterCase { lower, upper };

constexpr char hex_digit(unsigned value, LetterCase letters) {
  return (letters == LetterCase::upper ? "0123456789ABCDEF" : "0123456789abcdef")[value & 15];
}

inline constexpr auto kHexValues = [] {
  std::array<int8_t, 256> values = {};
  values.fill(-1);
  for (int8_t value = 0; value < 16; ++value) {
    values[hex_digit(value, LetterCase::lower)] = values[hex_digit(value, LetterCase::upper)] = value;
  }
  return values;
}();

// Negative if `digit` is none.
inline int hex_value(char digit) { return kHexValues[static_cast<uint8_t>(digit)]; }

// Both read and write up to kPadding bytes past the ends, and return the end of the result.
char* encode_hex(std::string_view padded, LetterCase letters, char* out);
// Copies, with a dot for each byte that is not printable ASCII.
char* dot_unprintable(std::string_view padded, char* out);

// Returns the end of the bytes, or null unless `digits` is all pairs of hex digits.
char* decode_hex(std::string_view digits, char* out);

// In upper case, for messages and reports. Needs no padding.
std::string hex_text(std::string_view bytes, std::string_view between = "");

}  // namespace wring
