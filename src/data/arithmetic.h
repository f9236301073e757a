// Arithmetic on single numbers. Missing in gives missing out. Decimals stay exact, and keep their places,
// while the result has at most 38 digits; anything else gives a double. No argument may be Kind::text.
// A result beyond a double's range throws OutOfRange.
#pragma once

#include <exception>

#include "data/number.h"

namespace wring {

class OutOfRange : public std::exception {};

Number add(const Number& a, const Number& b);
Number subtract(const Number& a, const Number& b);
Number multiply(const Number& a, const Number& b);
// The double nearest to the true quotient; missing for a zero divisor.
Number divide(const Number& a, const Number& b);
// Has the sign of `a`, as in SQL and SAS; missing for a zero divisor.
Number remainder(const Number& a, const Number& b);
Number negate(const Number& a);

enum class Rounding { half_away, floor, ceiling };
// A decimal with exactly max(places, 0) places, where that fits. A double rounds as its printed form would.
Number round_to(const Number& a, int places, Rounding rounding);

}  // namespace wring
