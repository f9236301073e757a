#include "expr/aggregates/long_sum.h"

#include <algorithm>
#include <bit>

namespace wring {
namespace {

uint64_t low_word(UInt128 value) { return static_cast<uint64_t>(value); }
uint64_t high_word(UInt128 value) { return static_cast<uint64_t>(value >> 64); }

// The last word carries the sign.
void add_signed(Int128* bins, Int128 value) {
  bins[0] += low_word(value);
  bins[1] += value >> 64;
}

void add_unsigned(Int128* bins, UInt128 value) {
  bins[0] += low_word(value);
  bins[1] += high_word(value);
}

// units * 2^exponent
struct Binary {
  int64_t units;
  int exponent;
};

Binary split(double value) {
  constexpr int64_t kHiddenBit = int64_t{1} << 52;
  const auto bits = std::bit_cast<int64_t>(value);
  const int biased = static_cast<int>(bits >> 52 & 0x7FF);
  const int64_t units = (bits & (kHiddenBit - 1)) | (biased != 0 ? kHiddenBit : 0);
  const int64_t sign = bits >> 63;
  // A zero must not stretch the window down to the smallest weights.
  return {(units ^ sign) - sign, units == 0 ? -1 : std::max(biased, 1) - 1075};
}

[[gnu::noinline]] void widen(LongSum::Window& window, int first, int size, Arena& heap) {
  if (window.size == 0) window.first = first;
  const int new_first = std::min(first, window.first);
  const int new_size = std::max(first + size, window.first + window.size) - new_first;
  auto* bins = heap.array<Int128>(new_size);
  std::fill_n(bins, new_size, 0);
  std::copy_n(window.bins, window.size, bins + (window.first - new_first));
  window = {window.next, bins, window.scale, new_first, new_size};
}

// Followed by `size` words, least significant first, in two's complement.
struct SavedWindow {
  int8_t scale;
  int8_t first;
  uint8_t size;
  bool last;
};

}  // namespace

inline Int128* LongSum::bins(int scale, int first, int size, Arena& heap) {
  Window* window = windows_;
  while (window != nullptr && window->scale != scale) window = window->next;
  if (window == nullptr) window = windows_ = heap.make<Window>(Window{windows_, nullptr, scale, 0, 0});
  if (first < window->first || first + size > window->first + window->size) widen(*window, first, size, heap);
  return window->bins + (first - window->first);
}

void LongSum::add_decimal(Int128 units, int scale, Arena& heap) {
  add_signed(bins(scale, 0, 2, heap), units);
}

void LongSum::add_decimal_square(Int128 units, int scale, Arena& heap) {
  const UInt128 low = low_word(magnitude(units));
  const UInt128 high = high_word(magnitude(units));
  Int128* to = bins(2 * scale, 0, 4, heap);
  add_unsigned(to, low * low);
  add_unsigned(to + 1, 2 * high * low);
  add_unsigned(to + 2, high * high);
}

void LongSum::add_double(double value, Arena& heap) {
  const Binary term = split(value);
  add_signed(bins(kBinary, term.exponent >> 6, 2, heap), Int128{term.units} << (term.exponent & 63));
}

void LongSum::add_double_square(double value, Arena& heap) {
  const Binary term = split(value);
  const UInt128 square = Int128{term.units} * term.units;
  const int shift = 2 * term.exponent & 63;
  Int128* to = bins(kBinary, 2 * term.exponent >> 6, 3, heap);
  add_unsigned(to, UInt128{low_word(square)} << shift);
  add_unsigned(to + 1, UInt128{high_word(square)} << shift);
}

void LongSum::save(Buffer& out) const {
  for (const Window* window = windows_; window != nullptr; window = window->next) {
    char* header = out.prepare(sizeof(SavedWindow) + sizeof(uint64_t) * (window->size + 1));
    char* end = header + sizeof(SavedWindow);
    Int128 carry = 0;
    uint64_t word = 0;
    for (int i = 0; i < window->size; ++i, carry >>= 64) {
      carry += window->bins[i];
      word = low_word(carry);
      end = store(end, word);
    }
    const bool overflows = carry != static_cast<int64_t>(word) >> 63;
    if (overflows) end = store(end, low_word(carry));
    store(header, SavedWindow{static_cast<int8_t>(window->scale), static_cast<int8_t>(window->first),
                              static_cast<uint8_t>(window->size + overflows), window->next == nullptr});
    out.commit(end);
  }
}

const char* LongSum::merge(const char* saved, Arena& heap) {
  SavedWindow header{};
  while (!header.last) {
    header = load<SavedWindow>(saved);
    saved += sizeof header;
    Int128* to = bins(header.scale, header.first, header.size, heap);
    for (int i = 1; i < header.size; ++i, saved += sizeof(uint64_t)) *to++ += load<uint64_t>(saved);
    *to += load<int64_t>(saved);
    saved += sizeof(int64_t);
  }
  return saved;
}

}  // namespace wring
