// Arithmetic on single numbers. Missing in gives missing out. Decimals stay exact, and keep their places,
// while the result has at most 38 digits; anything else gives a double. No argument may be Kind::text.
// A result beyond a double's range throws OutOfRange.
#pragma once

#include <exception>

#include "data/number.h"

namespace wring {

class OutOfRange : public std::exception {};

// The general cases of the inline functions below.
Number add_any(const Number& a, const Number& b);
Number multiply_any(const Number& a, const Number& b);

inline Number negate(const Number& a) {
  if (a.is_decimal()) return Number::decimal(-a.units(), a.scale);
  return a.missing() ? a : Number::real(-a.real_value());
}

inline Number add(const Number& a, const Number& b) {
  if (!can_align(a, b)) return add_any(a, b);
  const Aligned both = align(a, b);
  return Number::decimal(both.a + both.b, both.scale);
}

inline Number subtract(const Number& a, const Number& b) {
  if (!can_align(a, b)) return add_any(a, negate(b));
  const Aligned both = align(a, b);
  return Number::decimal(both.a - both.b, both.scale);
}

inline Number multiply(const Number& a, const Number& b) {
  const int scale = a.scale + b.scale;
  if (a.kind != Number::Kind::small || b.kind != Number::Kind::small || scale > kMaxDigits) {
    return multiply_any(a, b);
  }
  return Number::decimal(Int128{a.low} * b.low, scale);
}

// The double nearest to the true quotient; missing for a zero divisor.
Number divide(const Number& a, const Number& b);
// Has the sign of `a`, as in SQL and SAS; missing for a zero divisor.
Number remainder(const Number& a, const Number& b);

enum class Rounding { half_away, floor, ceiling };
// A decimal with exactly max(places, 0) places, where that fits. A double rounds as its printed form would.
Number round_to(const Number& a, int places, Rounding rounding);

}  // namespace wring
