// Integers of any size, for what 128 bits cannot hold. Slow to compile: include it from few source files.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>

#include "data/number.h"

namespace wring {

// Up to 512 bits need no allocation.
using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<512>, boost::multiprecision::et_off>;

BigInteger times_power_of_ten(BigInteger value, int power);

// As in nearest.h, of numerator / denominator * 2^exponent. Infinite beyond a double's range.
double nearest_quotient(const BigInteger& numerator, const BigInteger& denominator, int exponent);
double nearest_root(const BigInteger& numerator, const BigInteger& denominator, int exponent);

// units / 10^scale as a decimal if it has at most 38 digits, or else as the nearest double.
Number decimal_or_nearest(const BigInteger& units, int scale);

}  // namespace wring
