#include "data/spelling.h"

#include <fast_float/fast_float.h>

#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include "data/digits.h"

namespace wring {
namespace {

std::string_view take_digits(const char*& at, const char* end) {
  const char* start = at;
  uint64_t others = 0;
  while ((others = non_digits(load<uint64_t>(at) ^ every_byte('0'))) == 0 && end - at > 8) at += 8;
  at = std::min(end, at + std::countr_zero(others) / 8);
  return {start, static_cast<size_t>(at - start)};
}

std::string_view without_leading_zeros(std::string_view digits) {
  while (!digits.empty() && digits.front() == '0') digits.remove_prefix(1);
  return digits;
}

// Whether it was a minus.
bool take_sign(const char*& at, const char* end) {
  const char sign = at < end ? *at : '\0';
  at += sign == '-' || sign == '+';
  return sign == '-';
}

bool take_exponent(const char*& at, const char* end, int64_t& exponent) {
  constexpr size_t kMaxExponentDigits = 9;
  const bool negative = take_sign(at, end);
  const std::string_view all_digits = take_digits(at, end);
  const std::string_view digits = without_leading_zeros(all_digits);
  if (all_digits.empty() || digits.size() > kMaxExponentDigits) return false;
  for (const char digit : digits) exponent = exponent * 10 + (digit - '0');
  if (negative) exponent = -exponent;
  return true;
}

bool in_range(const Spelling& spelling) {
  if (static_cast<int64_t>(spelling.whole.size()) + spelling.exponent <=
      std::numeric_limits<double>::max_exponent10) {
    return true;
  }
  return std::isfinite(spelling.nearest_double());
}

}  // namespace

double Spelling::nearest_double() const {
  std::string text = negative ? "-0." : "0.";
  text.append(whole).append(significant_fraction()).append("0e").append(std::to_string(digits() - scale()));
  double value = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

bool scan_number(const Field& field, char decimal_mark, Spelling& spelling) {
  const char* at = field.data;
  const char* end = at + field.size;
  while (at < end && *at == ' ') ++at;
  while (at < end && end[-1] == ' ') --end;
  spelling.plain = end - at == field.size && *at != '+';
  spelling.negative = take_sign(at, end);
  const std::string_view whole = take_digits(at, end);
  spelling.integer = at == end;
  spelling.fraction = at < end && *at == mark_of(field, decimal_mark) ? take_digits(++at, end) : "";
  if (whole.empty() && spelling.fraction.empty()) return false;
  spelling.whole = without_leading_zeros(whole);
  spelling.exponent = 0;
  if (at < end) {
    spelling.plain = false;
    if ((*at != 'e' && *at != 'E') || !take_exponent(++at, end, spelling.exponent) || at < end) return false;
  }
  return in_range(spelling);
}

}  // namespace wring
