#include "data/number.h"

#include <fast_float/fast_float.h>

#include <cmath>

#include "base/settings.h"
#include "data/nearest.h"
#include "data/short_numbers.h"
#include "data/spelling.h"

namespace wring {
namespace {

using Kind = Number::Kind;

[[gnu::noinline]] Number read_any(const Field& field, char decimal_mark) {
  if (field.missing()) return {};
  if (*field.data > '9') return {.kind = Kind::text};
  if (field.tag == Tag::real) {
    double value = 0;
    const char* end = field.data + field.size;
    if (fast_float::from_chars(field.data, end, value).ptr == end && std::isfinite(value)) {
      return Number::real(value);
    }
  }
  Spelling spelling;
  if (!scan_number(field, decimal_mark, spelling)) return {.kind = Kind::text};
  const int64_t scale = spelling.scale();
  if (spelling.digits() <= kMaxDigits && scale <= kMaxDigits) {
    Int128 units = 0;
    for (const char digit : spelling.whole) units = units * 10 + (digit - '0');
    for (const char digit : spelling.significant_fraction()) units = units * 10 + (digit - '0');
    if (scale >= 0 || (shift_left(units, -scale) && fits_decimal(units))) {
      return Number::decimal(spelling.negative ? -units : units,
                             static_cast<int>(std::max<int64_t>(scale, 0)));
    }
  }
  return Number::real(spelling.nearest_double());
}

// Missing, or a plain decimal of up to 8 bytes.
inline bool read_short(const Field& field, char mark, Number& out) {
  const bool present = field.size != 0;
  const bool negative = present & (*field.data == '-');
  const DigitChunk chunk = read_digit_chunk(field.data, field.size, mark, negative);
  const bool no_digits = present & (field.size == chunk.marks + negative);
  if ((chunk.faults | no_digits) != 0) return false;
  const int64_t sign = -static_cast<int64_t>(negative);
  const int64_t units = (static_cast<int64_t>(value_of_digits(chunk.digits)) ^ sign) - sign;
  out = {units, units >> 63, static_cast<Kind>(present), static_cast<uint8_t>(chunk.places)};
  return true;
}
static_assert(static_cast<int>(Kind::missing) == 0 && static_cast<int>(Kind::small) == 1);

// A plain decimal of 9 to 24 bytes, with any mark in the first 16.
inline bool read_long(const Field& field, char mark, Number& out) {
  const bool negative = *field.data == '-';
  const unsigned middle_size = std::min(field.size - 8, 8U);
  const unsigned tail_size = field.size - 8 - middle_size;
  const DigitChunk head = read_digit_chunk(field.data, 8, mark, negative);
  const DigitChunk middle = read_digit_chunk(field.data + 8, middle_size, mark, false);
  const uint64_t tail = (load<uint64_t>(field.data + 16) ^ every_byte('0'))
                        << (32 - 4 * tail_size) << (32 - 4 * tail_size);
  if ((head.faults | middle.faults | non_digits(tail) | (head.marks & middle.marks)) != 0) return false;
  const uint64_t front = value_of_digits(head.digits) * kPowersOfTen[middle_size - middle.marks] +
                         value_of_digits(middle.digits);
  const int64_t sign = 1 - 2 * static_cast<int64_t>(negative);
  const Int128 units = Int128{static_cast<int64_t>(front) * sign} * kPowersOfTen[tail_size] +
                       static_cast<int64_t>(value_of_digits(tail)) * sign;
  const unsigned places =
      head.marks * (head.places + field.size - 8) + middle.marks * (middle.places + tail_size);
  out = Number::decimal(units, static_cast<int>(places));
  return true;
}

inline bool read_plain(const Field& field, char mark, Number& out) {
  if (field.tag != Tag::text && (field.tag != Tag::exact || mark != '.')) return false;
  return field.size <= 8 ? read_short(field, mark, out) : field.size <= 24 && read_long(field, mark, out);
}

template <class T>
int order_of(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

int compare_scaled(Scaled a, Scaled b) {
  // What overflows is further from zero than the other.
  if (a.scale < b.scale && !shift_left(a.units, b.scale - a.scale)) return a.units < 0 ? -1 : 1;
  if (b.scale < a.scale && !shift_left(b.units, a.scale - b.scale)) return b.units < 0 ? 1 : -1;
  return order_of(a.units, b.units);
}

}  // namespace

bool read_numbers(const Field* fields, size_t count, char decimal_mark, Number* out) {
  bool any_text = false;
  for (size_t start = 0; start < count; start += kShortNumberRun) {
    const size_t size = std::min(count - start, kShortNumberRun);
    // Two long fields in a row suggest a column of them, which the attempt would only slow down.
    const bool simd = size == kShortNumberRun && std::min(fields[start].size, fields[start + 1].size) <= 8 &&
                      settings().simd;
    uint64_t unread = simd ? read_short_numbers(fields + start, decimal_mark, out + start)
                           : ~uint64_t{0} >> (kShortNumberRun - size);
    for (; unread != 0; unread &= unread - 1) {
      const size_t i = start + std::countr_zero(unread);
      if (read_plain(fields[i], decimal_mark, out[i])) continue;
      out[i] = read_any(fields[i], decimal_mark);
      any_text |= out[i].is_text();
    }
  }
  return any_text;
}

int compare_any(const Number& a, const Number& b) {
  if (a.kind == Kind::real || b.kind == Kind::real) {
    const int order = order_of(to_double(a), to_double(b));
    if (order != 0 || a.kind == b.kind) return order;
  }
  return compare_scaled(printed_value(a), printed_value(b));
}

double to_double(const Number& number) {
  if (number.kind == Kind::real) return number.real_value();
  return nearest_quotient(number.units(), kWidePowersOfTen[number.scale]);
}

}  // namespace wring
