#include "data/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "data/big_integer.h"
#include "data/nearest.h"

namespace wring {
namespace {

Number checked_real(double value) {
  if (!std::isfinite(value)) throw OutOfRange();
  return Number::real(value);
}

bool is_zero(const Number& number) {
  return number.is_decimal() ? number.units() == 0 : number.real_value() == 0;
}
bool both_decimal(const Number& a, const Number& b) { return a.is_decimal() && b.is_decimal(); }
int common_scale(const Number& a, const Number& b) { return std::max(a.scale, b.scale); }

// As align(), for any decimals. False if one overflows.
bool align_any(const Number& a, const Number& b, Aligned& both) {
  if (can_align(a, b)) {
    both = align(a, b);
    return true;
  }
  both = {a.units(), b.units(), common_scale(a, b)};
  return shift_left(both.a, both.scale - a.scale) && shift_left(both.b, both.scale - b.scale);
}

BigInteger units_at(const Number& decimal, int scale) {
  return times_power_of_ten(decimal.units(), scale - decimal.scale);
}

template <class Integer>
Integer divide_rounding(Integer units, Integer divisor, Rounding rounding) {
  const Integer quotient = units / divisor;
  const Integer rest = units - quotient * divisor;
  if (rounding == Rounding::floor) return quotient - (rest < 0);
  if (rounding == Rounding::ceiling) return quotient + (rest > 0);
  return quotient + (rest >= divisor / 2) - (rest <= -divisor / 2);
}

Int128 drop_digits(Int128 units, int count, Rounding rounding) {
  if (count <= kWordDigits && units == static_cast<int64_t>(units)) {
    return divide_rounding(static_cast<int64_t>(units), kPowersOfTen[count], rounding);
  }
  // Every digit goes, and they come to less than a half: only the sign matters.
  if (count > kMaxDigits) return divide_rounding<int>((units > 0) - (units < 0), 10, rounding);
  return divide_rounding(units, kWidePowersOfTen[count], rounding);
}

}  // namespace

Number add_any(const Number& a, const Number& b) {
  if (a.missing() || b.missing()) return {};
  if (!both_decimal(a, b)) return checked_real(to_double(a) + to_double(b));
  Aligned both{};
  Int128 sum = 0;
  if (align_any(a, b, both) && !__builtin_add_overflow(both.a, both.b, &sum) && fits_decimal(sum)) {
    return Number::decimal(sum, both.scale);
  }
  return decimal_or_nearest(units_at(a, both.scale) + units_at(b, both.scale), both.scale);
}

Number multiply_any(const Number& a, const Number& b) {
  if (a.missing() || b.missing()) return {};
  if (!both_decimal(a, b)) return checked_real(to_double(a) * to_double(b));
  const int scale = a.scale + b.scale;
  Int128 product = 0;
  if (scale <= kMaxDigits && !__builtin_mul_overflow(a.units(), b.units(), &product) &&
      fits_decimal(product)) {
    return Number::decimal(product, scale);
  }
  return decimal_or_nearest(BigInteger(a.units()) * b.units(), scale);
}

Number divide(const Number& a, const Number& b) {
  if (a.missing() || b.missing() || is_zero(b)) return {};
  if (!both_decimal(a, b)) return checked_real(to_double(a) / to_double(b));
  Aligned both{};
  if (align_any(a, b, both)) return Number::real(nearest_quotient(both.a, both.b));
  return Number::real(nearest_quotient(units_at(a, both.scale), units_at(b, both.scale), 0));
}

Number remainder(const Number& a, const Number& b) {
  if (a.missing() || b.missing() || is_zero(b)) return {};
  if (!both_decimal(a, b)) return Number::real(std::fmod(to_double(a), to_double(b)));
  Aligned both{};
  if (align_any(a, b, both)) return Number::decimal(both.a % both.b, both.scale);
  return decimal_or_nearest(units_at(a, both.scale) % units_at(b, both.scale), both.scale);
}

Number round_to(const Number& a, int places, Rounding rounding) {
  if (a.missing()) return a;
  constexpr int kBeyondAnyDouble = 400;
  places = std::clamp(places, -kBeyondAnyDouble, kBeyondAnyDouble);
  Scaled value = printed_value(a);
  const bool drops = value.scale > places;
  if (drops) value = {drop_digits(value.units, value.scale - places, rounding), places};

  const int scale = std::max(places, 0);
  Int128 units = value.units;
  if (scale <= kMaxDigits && shift_left(units, scale - value.scale) && fits_decimal(units)) {
    return Number::decimal(units, scale);
  }
  if (!drops) return a;
  return checked_real(
      nearest_quotient(times_power_of_ten(value.units, -places), times_power_of_ten(1, places), 0));
}

}  // namespace wring
