// Byte strings whose memcmp order is a wanted order of values. No key is a prefix of another, so keys can be
// joined. Each function writes at `out`, may write kPadding bytes past its result, and returns the new end.
#pragma once

#include <cstdint>
#include <string_view>

#include "data/field.h"

namespace wring {

// An upper bound for the key of a field of `size` bytes.
constexpr size_t max_key_size(size_t size) { return 2 * size + 12; }

enum class ValueKind : uint8_t { missing = 1, number = 2, text = 4 };  // Bits, to collect what a column held.

// Missing, then numbers by exact value, then text by bytes. 7, 07 and 7.0 get the same key.
char* encode_value(char* out, const Field& field, char decimal_mark, ValueKind& kind);

// As encode_value(), with equal numbers then ordered by bytes: keys are equal only if the bytes are.
char* encode_group_value(char* out, const Field& field, char decimal_mark, ValueKind& kind);

// Negative, zero or positive, as the fields' encode_value() keys would compare.
int compare_values(const Field& a, char a_mark, const Field& b, char b_mark);

// By bytes. `padded` has kPadding readable bytes after it.
char* encode_bytes(char* out, std::string_view padded);

// At most 9 bytes, and fewer for small counts.
inline char* encode_count(char* out, uint64_t count) {
  if (count <= UINT8_MAX) return store(out, static_cast<uint16_t>(count << 8 | 1));
  const int size = (71 - __builtin_clzll(count)) / 8;
  *out = static_cast<char>(size);
  store(out + 1, __builtin_bswap64(count << (64 - 8 * size)));
  return out + 1 + size;
}

inline uint64_t decode_count(const char*& in) {
  const int size = static_cast<uint8_t>(*in);
  const uint64_t count = __builtin_bswap64(load<uint64_t>(in + 1)) >> (64 - 8 * size);
  in += 1 + size;
  return count;
}

// Reverses the order of the key in [begin, end).
inline void invert_key(char* begin, const char* end) {
  for (; begin < end; begin += 8) store(begin, ~load<uint64_t>(begin));
}

}  // namespace wring
