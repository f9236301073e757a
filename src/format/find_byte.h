#pragma once

#include <algorithm>
#include <bit>

#include "data/digits.h"

namespace wring {

// Flags the bytes that are less than `limit`. Borrows can flag more, but only above the lowest.
inline uint64_t bytes_below(uint64_t word, uint8_t limit) {
  return (word - every_byte(limit)) & ~word & every_byte(0x80);
}

// The first of the `wanted` bytes, or `end`. Looks at a word at a time, so it reads up to 8 bytes past `end`.
template <class... Bytes>
const char* find_byte(const char* at, const char* end, Bytes... wanted) {
  for (; at < end; at += 8) {
    const auto word = load<uint64_t>(at);
    const uint64_t found = (bytes_below(word ^ every_byte(wanted), 1) | ...);
    if (found != 0) return std::min(at + std::countr_zero(found) / 8, end);
  }
  return end;
}

}  // namespace wring
