// Powers of ten, and decimal digits eight at a time. A "digit word" holds one digit (0 to 9) per byte, the
// most significant in the lowest byte, as a load from text has them.
#pragma once

#include <array>
#include <cstdint>

#include "base/bytes.h"

namespace wring {

using Int128 = __int128;
using UInt128 = unsigned __int128;

constexpr int kMaxDigits = 38;
constexpr int kWordDigits = 18;  // So many always fit in an int64_t.

template <class T, size_t Count>
constexpr std::array<T, Count> powers_of_ten() {
  std::array<T, Count> powers{1};
  for (size_t i = 1; i < Count; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}
inline constexpr auto kPowersOfTen = powers_of_ten<int64_t, kWordDigits + 1>();
inline constexpr auto kWidePowersOfTen = powers_of_ten<Int128, kMaxDigits + 1>();

inline UInt128 magnitude(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : value; }
inline bool fits_decimal(Int128 units) { return magnitude(units) < magnitude(kWidePowersOfTen[kMaxDigits]); }

// Multiplies by 10^places. False, and `units` is unchanged, on overflow.
inline bool shift_left(Int128& units, int64_t places) {
  if (places > kMaxDigits) return units == 0;
  Int128 product = 0;
  if (__builtin_mul_overflow(units, kWidePowersOfTen[places], &product)) return false;
  units = product;
  return true;
}

constexpr uint64_t every_byte(uint8_t byte) { return 0x0101010101010101U * byte; }

// The top bit of each byte above 9. Bytes after one of 0x8A or more may be flagged wrongly.
inline uint64_t non_digits(uint64_t word) { return ((word + every_byte(0x76)) | word) & every_byte(0x80); }

// Four numbers below 100, in bytes 0, 2, 4 and 6.
inline uint64_t digit_pairs(uint64_t digits) { return (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU; }

inline uint64_t value_of_digits(uint64_t digits) {
  const uint64_t fours = (digit_pairs(digits) * (1 + (100U << 16)) >> 16) & 0x0000FFFF0000FFFFU;
  return fours * (1 + (uint64_t{10000} << 32)) >> 32;
}

// `value` is below 10^8.
inline uint64_t digits_of_value(uint64_t value) {
  const uint64_t fours = value / 10000 | value % 10000 << 32;
  const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
  const uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000FU;
  return tens | (pairs - tens * 10) << 8;
}

// Up to eight bytes of a number's text.
struct DigitChunk {
  uint64_t digits;  // Without the mark, behind leading zeros.
  uint64_t faults;  // Zero if the bytes were digits and at most one mark.
  unsigned marks;
  unsigned places;  // Digits after the mark.
};

// Reads `size` (0 to 8) bytes without a branch. With `skip_sign`, the first counts as a zero.
inline DigitChunk read_digit_chunk(const char* text, size_t size, char mark, bool skip_sign) {
  uint64_t word = (load<uint64_t>(text) ^ every_byte('0')) & ~(uint64_t{0xFF} * skip_sign);
  word = word << (32 - 4 * size) << (32 - 4 * size);
  const uint64_t others = non_digits(word);
  const uint64_t mark_bit = others >> 7;
  const uint64_t mark_byte = mark_bit * 0xFF;
  const unsigned marks = others != 0;
  const uint64_t before = mark_bit - marks;
  return {(word & before) << 8 | (word & ~(before | mark_byte)),
          (others & (others - 1)) | ((word ^ every_byte(mark ^ '0')) & mark_byte), marks,
          7 - static_cast<unsigned>(__builtin_ctzll(others | uint64_t{1} << 63)) / 8};
}

}  // namespace wring
