#pragma once

#include "expr/aggregates/exact_sum.h"

namespace wring {

// An ExactSum in half the room, which matters with many groups: 64 bits of units until they overflow or a
// double comes, and then a pointer to the full form. All-zero bytes are the empty sum.
class CompactSum {
 public:
  void add(const Number& value, Arena& heap) {
    const bool present = value.kind == Number::Kind::small;
    const int64_t mask = -static_cast<int64_t>(present);
    if (value.kind > Number::Kind::small || !try_add(value.low & mask, value.scale & mask, present))
        [[unlikely]] {
      widen(heap).add(value, heap);
    }
  }

  Number total() const {
    if (is_wide()) return wide_->total();
    return tally_ == 0 ? Number() : Number::integer(units_, static_cast<int>(scale()));
  }
  Number mean() const { return is_wide() ? wide_->mean() : exact().mean(); }

  void save(Buffer& out) const;
  const char* merge(const char* saved, Arena& heap);

 private:
  static constexpr int kScaleBits = 8;
  static constexpr uint8_t kWideScale = 0xFF;

  uint64_t scale() const { return static_cast<uint8_t>(tally_); }
  bool is_wide() const { return scale() == kWideScale; }
  ExactSum exact() const { return {units_, static_cast<int>(scale()), tally_ >> kScaleBits}; }

  // Both sides are always rescaled, since which needs it is unpredictable.
  bool try_add(int64_t units, uint64_t units_scale, uint64_t values) {
    const uint64_t common = std::max(scale(), units_scale);
    int64_t sum = 0;
    if (common > kWordDigits || __builtin_mul_overflow(units_, kPowersOfTen[common - scale()], &sum) ||
        __builtin_mul_overflow(units, kPowersOfTen[common - units_scale], &units) ||
        __builtin_add_overflow(sum, units, &sum)) {
      return false;
    }
    units_ = sum;
    tally_ += (values << kScaleBits) + (common - scale());
    return true;
  }

  ExactSum& widen(Arena& heap) {
    if (!is_wide()) wide_ = heap.make<ExactSum>(exact());
    tally_ = kWideScale;
    return *wide_;
  }

  union {
    int64_t units_;
    ExactSum* wide_;
  };
  uint64_t tally_;  // The count, above the scale.
};

}  // namespace wring
