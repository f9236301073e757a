// Quotients of integers, rounded once to the nearest double (ties to even). Denominators are not zero.
#pragma once

#include "data/digits.h"

namespace wring {

double nearest_wide_quotient(Int128 numerator, Int128 denominator);

inline double nearest_quotient(Int128 numerator, Int128 denominator) {
  const auto is_double = [](Int128 value) {
    return (static_cast<UInt128>(value) + (uint64_t{1} << 53)) >> 54 == 0;
  };
  if (!is_double(numerator) || !is_double(denominator)) return nearest_wide_quotient(numerator, denominator);
  return static_cast<double>(static_cast<int64_t>(numerator)) /
         static_cast<double>(static_cast<int64_t>(denominator));
}

// The square root of the quotient. Neither is negative.
double nearest_root(Int128 numerator, Int128 denominator);

}  // namespace wring
