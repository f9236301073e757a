// Awkward numbers and fields, and a plain reference for what they mean.
#pragma once

#include <cmath>
#include <optional>
#include <random>
#include <string>

#include "data/big_integer.h"

namespace wring {

// top / bottom, where bottom is positive.
struct Exact {
  BigInteger top;
  BigInteger bottom = 1;
  int places = 0;  // As written.
};

inline Exact operator+(const Exact& a, const Exact& b) {
  const BigInteger common = gcd(a.bottom, b.bottom);
  return {a.top * (b.bottom / common) + b.top * (a.bottom / common), a.bottom / common * b.bottom};
}
inline Exact operator-(const Exact& a, const Exact& b) { return a + Exact{-b.top, b.bottom}; }
inline Exact operator*(const Exact& a, const Exact& b) { return {a.top * b.top, a.bottom * b.bottom}; }
inline Exact operator/(const Exact& a, const Exact& b) {
  return a * Exact{b.bottom * b.top.sign(), abs(b.top)};
}
inline bool operator<=(const Exact& a, const Exact& b) { return a.top * b.bottom <= b.top * a.bottom; }

inline Exact exact_value(double value) {
  int exponent = 0;
  const BigInteger units = static_cast<int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  return {units << std::max(exponent - 53, 0), BigInteger(1) << std::max(53 - exponent, 0)};
}

inline Exact exact_value(const Number& number) {
  if (!number.is_decimal()) return exact_value(number.real_value());
  return {number.units(), times_power_of_ten(1, number.scale), number.scale};
}

inline std::optional<Exact> exact_value(const std::string& text, char mark = '.') {
  const char* at = text.c_str();
  const auto take = [&](char wanted) { return *at == wanted && (++at, true); };
  const auto take_sign = [&] { return take('-') ? -1 : (take('+'), 1); };
  const auto take_digits = [&](BigInteger& value) {
    int count = 0;
    for (; *at >= '0' && *at <= '9'; ++count) value = value * 10 + (*at++ - '0');
    return count;
  };
  while (take(' ')) continue;
  const int sign = take_sign();
  BigInteger units;
  const int whole = take_digits(units);
  int places = take(mark) ? take_digits(units) : 0;
  if (whole + places == 0) return std::nullopt;
  if (take('e') || take('E')) {
    const int exponent_sign = take_sign();
    BigInteger exponent;
    if (take_digits(exponent) == 0) return std::nullopt;
    places -= exponent_sign * static_cast<int>(exponent);
  }
  while (take(' ')) continue;
  if (at != text.c_str() + text.size()) return std::nullopt;
  return Exact{times_power_of_ten(units * sign, -places), times_power_of_ten(1, places), std::max(places, 0)};
}

// The point halfway from `value` to the next double in a direction.
inline Exact halfway(double value, double direction) {
  return (exact_value(value) + exact_value(std::nextafter(value, direction))) * Exact{1, 2};
}

inline bool is_nearest(double result, const Exact& value) {
  return halfway(result, -INFINITY) <= value && value <= halfway(result, INFINITY);
}

// -1, 0 or 1: missing, then numbers by value, then text by bytes.
inline int sort_order(const std::string& a, const std::string& b, char mark = '.') {
  const std::optional<Exact> x = exact_value(a, mark);
  const std::optional<Exact> y = exact_value(b, mark);
  if (x && y) return (*x - *y).top.sign();
  if (x) return b.empty() ? 1 : -1;
  if (y) return a.empty() ? -1 : 1;
  return (a > b) - (a < b);
}

// Followed by digits, which must not be taken for part of it.
inline Field padded_field(const std::string& text, Arena& arena, Tag tag = Tag::text) {
  return {arena.copy(text + std::string(kPadding, '7')).data(), text.size(), tag};
}

class Samples {
 public:
  explicit Samples(uint64_t seed) : random_(seed) {}

  int below(int limit) { return static_cast<int>(random_() % limit); }

  Number decimal() {
    const int limit = pick({3, 9, 20, kMaxDigits + 1});
    Int128 units = 0;
    for (const char digit : digits(below(limit))) units = units * 10 + (digit - '0');
    return Number::decimal(below(2) == 0 ? units : -units, below(limit));
  }

  double real(int greatest_exponent) {
    const double fraction = static_cast<double>(static_cast<int64_t>(random_()) >> below(64)) * 0x1p-63;
    return std::ldexp(fraction, below(2 * greatest_exponent) - greatest_exponent);
  }

  std::string number_text() {
    const int limit = pick({2, 4, 5, 10, 14, 45});
    std::string text =
        pick<const char*>({"", "", "", "", "-", "-", "+", " "}) + digits(below(limit) + below(2));
    if (below(2) == 0) text += "." + digits(below(limit));
    if (below(8) == 0) text += pick<const char*>({"e", "E-", "e+"}) + digits(1 + below(2));
    return text;
  }

  // A number, text that is nearly one, or missing.
  std::string field() {
    std::string text = below(8) == 0 ? "" : number_text();
    while (below(5) == 0) {
      text.insert(below(text.size() + 1), 1,
                  pick({'\0', '\1', '\2', ' ', '-', '.', '/', ':', 'x', '\xBA', '\xFF'}));
    }
    return text;
  }

  // Often the same value in other bytes.
  std::string respelled(std::string text) {
    const bool exponent = text.find_first_of("eE") != std::string::npos;
    switch (below(6)) {
      case 0: return text.insert(text.starts_with('-'), "0");
      case 1: return exponent ? text : text + (text.find('.') == std::string::npos ? "." : "0");
      case 2: return exponent ? text : text + "e0";
      case 3: return text + " ";
      case 4: return text.starts_with('0') ? text.substr(1) : "+" + text;
      default: return text;
    }
  }

 private:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string digits(int count) {
    const std::string alphabet = pick<const char*>({"0123456789", "0123456789", "9", "0", "001", "05"});
    std::string text;
    for (int i = 0; i < count; ++i) text += alphabet[below(alphabet.size())];
    return text;
  }

  std::mt19937_64 random_;
};

}  // namespace wring
