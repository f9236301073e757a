// Unaligned loads, stores and copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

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

// The first `count` (0 to 16) of 16 readable bytes, as two words filled up with zeros.
inline std::pair<uint64_t, uint64_t> first_bytes(const char* from, size_t count) {
  static constexpr uint64_t kOnesThenZeros[] = {~uint64_t{0}, ~uint64_t{0}, 0, 0};
  const char* const mask = reinterpret_cast<const char*>(kOnesThenZeros) + 16 - count;
  return {load<uint64_t>(from) & load<uint64_t>(mask), load<uint64_t>(from + 8) & load<uint64_t>(mask + 8)};
}

// Copies in whole steps: reads and writes up to 32 bytes past the ends. Returns the end of the copy.
inline char* copy_padded(char* to, const char* from, size_t size) {
  constexpr size_t kStep = 32;
  size_t done = 0;
  do {
    // No memcpy, since what is read past the source's end may be the destination.
    using Half = char __attribute__((vector_size(kStep / 2)));
    store(to + done, load<Half>(from + done));
    store(to + done + sizeof(Half), load<Half>(from + done + sizeof(Half)));
    done += kStep;
  } while (done < size);
  return to + size;
}

}  // namespace wring
