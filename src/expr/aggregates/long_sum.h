#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "data/digits.h"

namespace wring {

// The exact sum of terms of any size, in an arena. All-zero bytes are the empty sum.
//
// Terms of one decimal scale share a window of bins. Bin k collects the terms' 64-bit words of weight 2^(64k)
// in 128 bits, so adding never carries, and a window spans only the weights seen: about three for doubles.
class LongSum {
 public:
  static constexpr int kBinary = -1;  // Stands for the scale of doubles.

  struct Window {
    Window* next;
    Int128* bins;
    int scale;
    int first;  // The weight of bins[0].
    int size;
  };

  // Adds units / 10^scale.
  void add_decimal(Int128 units, int scale, Arena& heap);
  void add_decimal_square(Int128 units, int scale, Arena& heap);
  void add_double(double value, Arena& heap);
  void add_double_square(double value, Arena& heap);

  bool empty() const { return windows_ == nullptr; }
  const Window* windows() const { return windows_; }

  void save(Buffer& out) const;
  const char* merge(const char* saved, Arena& heap);

 private:
  // The bins of weights [first, first + size).
  Int128* bins(int scale, int first, int size, Arena& heap);

  Window* windows_;
};

}  // namespace wring
