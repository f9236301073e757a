// A quotient or root is first estimated to about 100 bits in pairs of doubles. That settles the rounding
// unless the result is subnormal or all but halfway between two doubles; only then are long integers divided.
#include "data/nearest.h"

#include <cmath>
#include <optional>

#include "data/big_integer.h"

namespace wring {
namespace {

constexpr int kPrecision = 53;
constexpr int kLeastBinaryExponent = -1074;

// About (high + low) * 2^exponent, where `low` is within a few of the last places of `high`.
struct Estimate {
  double high;
  double low;
  int exponent;
};

// `value` is not zero.
Estimate estimate_of(UInt128 value) {
  const auto top = static_cast<uint64_t>(value >> 64);
  const int zeros = top != 0 ? std::countl_zero(top) : 64 + std::countl_zero(static_cast<uint64_t>(value));
  value <<= zeros;
  return {static_cast<double>(static_cast<int64_t>(value >> (128 - kPrecision))),
          static_cast<double>(static_cast<int64_t>(value << kPrecision >> (128 - kPrecision))) * 0x1p-53,
          128 - kPrecision - zeros};
}

int top_bit(const BigInteger& value) { return static_cast<int>(msb(abs(value))); }

Estimate estimate_of(const BigInteger& value, int exponent) {
  const int excess = std::max(top_bit(value) - 127, 0);
  Estimate estimate = estimate_of(static_cast<UInt128>(abs(value) >> excess));
  estimate.exponent += excess + exponent;
  return estimate;
}

Estimate quotient_of(const Estimate& a, const Estimate& b) {
  const double high = a.high / b.high;
  return {high, (std::fma(-high, b.high, a.high) + a.low - high * b.low) / b.high, a.exponent - b.exponent};
}

Estimate root_of(Estimate square) {
  if (square.exponent % 2 != 0) square = {square.high * 2, square.low * 2, square.exponent - 1};
  const double high = std::sqrt(square.high);
  return {high, (std::fma(-high, high, square.high) + square.low) / (2 * high), square.exponent / 2};
}

// The estimate's `high` is near 1.
std::optional<double> settle(const Estimate& estimate) {
  constexpr double kDoubt = 0x1p-90;
  const double result = estimate.high + (estimate.low + kDoubt);
  if (result != estimate.high + (estimate.low - kDoubt)) return std::nullopt;
  if (estimate.exponent < kLeastBinaryExponent + kPrecision + 2) return std::nullopt;
  return std::ldexp(result, estimate.exponent);
}

// Rounds bits * 2^exponent, or a little more if `inexact`. There are 55 to 63 bits.
double round_bits(uint64_t bits, bool inexact, int exponent) {
  const int drop = std::max(64 - std::countl_zero(bits) - kPrecision, kLeastBinaryExponent - exponent);
  if (drop > 63) return 0;
  const uint64_t half = uint64_t{1} << (drop - 1);
  const uint64_t kept = bits >> drop;
  const bool up = (bits & half) != 0 && (inexact || (bits & (half - 1)) != 0 || kept % 2 != 0);
  return std::ldexp(static_cast<double>(kept + up), exponent + drop);
}

// The whole part of |numerator / denominator| * 2^shift.
BigInteger divide_shifted(const BigInteger& numerator, const BigInteger& denominator, int shift,
                          bool& inexact) {
  BigInteger quotient;
  BigInteger rest;
  divide_qr(abs(numerator) << std::max(shift, 0), abs(denominator) << std::max(-shift, 0), quotient, rest);
  inexact = rest != 0;
  return quotient;
}

}  // namespace

BigInteger times_power_of_ten(BigInteger value, int power) {
  for (; power > 0; power -= kWordDigits) value *= kPowersOfTen[std::min(power, kWordDigits)];
  return value;
}

double nearest_quotient(const BigInteger& numerator, const BigInteger& denominator, int exponent) {
  if (numerator == 0) return 0;
  const double sign = numerator.sign() * denominator.sign();
  if (const auto result =
          settle(quotient_of(estimate_of(numerator, exponent), estimate_of(denominator, 0)))) {
    return sign * *result;
  }
  const int shift = 60 + top_bit(denominator) - top_bit(numerator);
  bool inexact = false;
  const BigInteger bits = divide_shifted(numerator, denominator, shift, inexact);
  return sign * round_bits(static_cast<uint64_t>(bits), inexact, exponent - shift);
}

double nearest_root(const BigInteger& numerator, const BigInteger& denominator, int exponent) {
  if (numerator == 0) return 0;
  const Estimate square_estimate = quotient_of(estimate_of(numerator, exponent), estimate_of(denominator, 0));
  if (const auto result = settle(root_of(square_estimate))) return *result;
  int shift = 120 + top_bit(denominator) - top_bit(numerator);
  shift += (exponent - shift) & 1;
  bool inexact = false;
  const BigInteger square = divide_shifted(numerator, denominator, shift, inexact);
  const BigInteger bits = sqrt(square);
  return round_bits(static_cast<uint64_t>(bits), inexact || bits * bits != square, (exponent - shift) / 2);
}

double nearest_wide_quotient(Int128 numerator, Int128 denominator) {
  if (numerator == 0) return 0;
  const auto result =
      settle(quotient_of(estimate_of(magnitude(numerator)), estimate_of(magnitude(denominator))));
  if (!result) return nearest_quotient(BigInteger(numerator), BigInteger(denominator), 0);
  return (numerator < 0) != (denominator < 0) ? -*result : *result;
}

double nearest_root(Int128 numerator, Int128 denominator) {
  if (numerator == 0) return 0;
  const auto result = settle(root_of(quotient_of(estimate_of(numerator), estimate_of(denominator))));
  return result ? *result : nearest_root(BigInteger(numerator), BigInteger(denominator), 0);
}

Number decimal_or_nearest(const BigInteger& units, int scale) {
  if (scale <= kMaxDigits && abs(units) < kWidePowersOfTen[kMaxDigits]) {
    return Number::decimal(static_cast<Int128>(units), scale);
  }
  return Number::real(nearest_quotient(units, times_power_of_ten(1, scale), 0));
}

}  // namespace wring
