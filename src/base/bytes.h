// Unaligned loads, stores and copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace wring {

// Every Buffer and Arena allocation is followed by this many bytes that may be read (and, in a Buffer,
// written), so kernels work in whole words and vectors without a tail loop.
constexpr size_t kPadding = 64;

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
char* store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// The first `count` (0 to 8) bytes of a little-endian word.
inline uint64_t low_bytes(uint64_t word, size_t count) {
  const size_t half_shift = count * 4;
  return word & ~(~uint64_t{0} << half_shift << half_shift);
}

// Copies in whole steps: reads and writes up to 32 bytes past the ends. Returns the end of the copy.
inline char* copy_padded(char* to, const char* from, size_t size) {
  constexpr size_t kStep = 32;
  size_t done = 0;
  do {
    std::memcpy(to + done, from + done, kStep);
    done += kStep;
  } while (done < size);
  return to + size;
}

}  // namespace wring
