#pragma once

#include "data/number.h"
#include "expr/aggregates/long_sum.h"

namespace wring {

// A count of numbers and their exact sum: 128 bits of units at the greatest scale seen, plus a LongSum for
// doubles and for whatever overflows. All-zero bytes are the empty sum. Results are the same in any order.
class ExactSum {
 public:
  ExactSum() = default;
  ExactSum(int64_t units, int units_scale, uint64_t values)
      : units_(units), tally_(values << kScaleBits | units_scale), rest_() {}

  // All skip missing.
  void add(const Number& value, Arena& heap) {
    if (value.kind > Number::Kind::small) [[unlikely]]
      return add_large(value, heap);
    const bool present = !value.missing();
    const int64_t mask = -static_cast<int64_t>(present);
    const int value_scale = static_cast<int>(value.scale & mask);
    const int gap = scale_for(value_scale) - value_scale;
    if (static_cast<unsigned>(gap) > kWordDigits ||
        !try_add(Int128{value.low & mask} * kPowersOfTen[gap], value_scale + gap, present)) [[unlikely]] {
      add_units(value.low & mask, value_scale, present, heap);
    }
  }
  // The sum of that many values.
  void add_units(Int128 units, int units_scale, uint64_t values, Arena& heap);
  void add_square(const Number& value, Arena& heap);

  uint64_t count() const { return tally_ >> kScaleBits; }

  // Each is missing without enough values, and infinite beyond a double's range.
  Number total() const {
    if (!rest_.empty() || !fits_decimal(units_)) return long_total();
    return count() == 0 ? Number() : Number::decimal(units_, scale());
  }
  Number mean() const;
  // The sample variance or its square root, given the sum of the same values' squares.
  Number spread(const ExactSum& squares, bool root) const;

  void save(Buffer& out) const;
  const char* merge(const char* saved, Arena& heap);

 private:
  static constexpr int kScaleBits = 8;
  using LooseInt128 [[gnu::aligned(8)]] = Int128;
  struct Fraction;

  int scale() const { return static_cast<uint8_t>(tally_); }
  // An empty sum takes any scale. No branch: with many groups, first values are unpredictable.
  int scale_for(int value_scale) const {
    return static_cast<uint8_t>(tally_ | (value_scale & -static_cast<int>(tally_ == 0)));
  }
  // `at_scale` comes from scale_for().
  bool try_add(Int128 units, int at_scale, uint64_t values) {
    Int128 sum = 0;
    if (__builtin_add_overflow(units_, units, &sum)) return false;
    units_ = sum;
    tally_ = (tally_ | at_scale) + (values << kScaleBits);
    return true;
  }
  void add_large(const Number& value, Arena& heap);
  void move_units_to_rest(Arena& heap);
  Fraction fraction() const;
  Number long_total() const;

  LooseInt128 units_;
  uint64_t tally_;  // The count, above the scale.
  LongSum rest_;
};

static_assert(sizeof(ExactSum) == 32 && alignof(ExactSum) == 8);

}  // namespace wring
