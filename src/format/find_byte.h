#pragma once

#include <algorithm>
#include <bit>

#include "data/digits.h"

namespace wring {

// The first of the `wanted` bytes, or `end`. Looks at a word at a time, so it reads up to 8 bytes past `end`.
template <class... Bytes>
const char* find_byte(const char* at, const char* end, Bytes... wanted) {
  // The lowest flagged byte is a zero; borrows can only flag higher ones wrongly.
  const auto zeros = [](uint64_t word) { return (word - every_byte(1)) & ~word; };
  for (; at < end; at += 8) {
    const auto word = load<uint64_t>(at);
    const uint64_t found = (zeros(word ^ every_byte(wanted)) | ...) & every_byte(0x80);
    if (found != 0) return std::min(at + std::countr_zero(found) / 8, end);
  }
  return end;
}

}  // namespace wring
