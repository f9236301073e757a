// Exact decimals of up to 38 digits, and doubles.
#pragma once

#include <bit>
#include <cstdint>

#include "base/arena.h"
#include "data/digits.h"
#include "data/field.h"

namespace wring {

// How a column's fields spell decimals.
struct DecimalMark {
  char mark = '.';
  // It was inferred in a semicolon file, so a number with the other mark contradicts it and stops the run
  // even where text would be accepted.
  bool inferred = false;
  // No record showed it, so a number such as 1.234, whose point may group thousands, stops the run too.
  bool assumed = false;
};

struct Number {
  enum class Kind : uint8_t {
    missing,
    small,  // A decimal whose units fit in `low`.
    wide,   // Any other decimal.
    real,
    text,  // No number: only from read_numbers().
  };

  int64_t low = 0;
  int64_t high = 0;
  Kind kind = Kind::missing;
  uint8_t scale = 0;  // A decimal is units() / 10^scale, with scale at most kMaxDigits.

  static Number integer(int64_t value, int places = 0) {
    return {value, value >> 63, Kind::small, static_cast<uint8_t>(places)};
  }
  static Number decimal(Int128 value, int places) {
    const auto low_part = static_cast<int64_t>(value);
    return {low_part, static_cast<int64_t>(value >> 64), low_part == value ? Kind::small : Kind::wide,
            static_cast<uint8_t>(places)};
  }
  // `value` must be finite.
  static Number real(double value) { return {std::bit_cast<int64_t>(value), 0, Kind::real, 0}; }

  bool missing() const { return kind == Kind::missing; }
  bool is_text() const { return kind == Kind::text; }
  bool is_decimal() const { return kind == Kind::small || kind == Kind::wide; }
  bool is_number() const { return is_decimal() || kind == Kind::real; }
  Int128 units() const {
    return static_cast<Int128>(static_cast<UInt128>(high) << 64 | static_cast<uint64_t>(low));
  }
  double real_value() const { return std::bit_cast<double>(low); }
};

// Reads each field as a number, or as missing or Kind::text. Returns whether any was text.
bool read_numbers(const Field* fields, size_t count, char decimal_mark, Number* out);

inline Number read_number(const Field& field, char decimal_mark) {
  Number number;
  read_numbers(&field, 1, decimal_mark, &number);
  return number;
}

// Two small decimals in units of their common scale, where their sum cannot overflow.
struct Aligned {
  Int128 a;
  Int128 b;
  int scale;
};

inline bool can_align(const Number& a, const Number& b) {
  return a.kind == Number::Kind::small && b.kind == Number::Kind::small &&
         static_cast<unsigned>(a.scale - b.scale + kWordDigits) <= 2 * kWordDigits;
}

inline Aligned align(const Number& a, const Number& b) {
  const int scale = a.scale > b.scale ? a.scale : b.scale;
  return {Int128{a.low} * kPowersOfTen[scale - a.scale], Int128{b.low} * kPowersOfTen[scale - b.scale],
          scale};
}

int compare_any(const Number& a, const Number& b);

// Neither may be missing or text. Negative, zero or positive, by value. A double counts as its printed form,
// so 1 / 10 equals 0.1. Texts of over 38 digits have lost some here: compare_values() is exact for them.
inline int compare(const Number& a, const Number& b) {
  if (!can_align(a, b)) return compare_any(a, b);
  const Aligned both = align(a, b);
  return static_cast<int>(both.a > both.b) - static_cast<int>(both.a < both.b);
}

// The nearest double.
double to_double(const Number& number);

// units / 10^scale, for any scale.
struct Scaled {
  Int128 units;
  int scale;
};
// A decimal's value, or that of a double's printed form.
Scaled printed_value(const Number& number);

// The text, with its tag, in `arena`. Only a double below 0.0001 gets an exponent.
Field format_number(const Number& number, Arena& arena);
void format_numbers(const Number* numbers, size_t count, Field* out, Arena& arena);

}  // namespace wring
