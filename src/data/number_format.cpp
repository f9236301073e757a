#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/number.h"

namespace wring {
namespace {

constexpr uint64_t kChunk = 100'000'000;

// `units` is below 10^8 and `scale` below 8.
inline char* put_short(char* out, uint64_t units, int scale) {
  const uint64_t digits = digits_of_value(units);
  const int zeros = std::countr_zero(digits | uint64_t{1} << (56 - 8 * scale)) / 8;
  const uint64_t text = digits | every_byte('0');
  store(out, text >> 8 * zeros);
  out += 8 - zeros - scale;
  *out = '.';
  store(out + 1, text >> (56 - 8 * scale) >> 8);
  return out + scale + (scale != 0);
}

char* put_chunk(char* out, uint64_t value) { return store(out, digits_of_value(value) | every_byte('0')); }

char* put_sixteen(char* out, uint64_t value) {
  return put_chunk(put_chunk(out, value / kChunk), value % kChunk);
}

char* put_integer(char* out, uint64_t value) {
  if (value < kChunk) return put_short(out, value, 0);
  if (value < kChunk * kChunk) return put_chunk(put_short(out, value / kChunk, 0), value % kChunk);
  return put_sixteen(put_short(out, value / (kChunk * kChunk), 0), value % (kChunk * kChunk));
}

char* put_wide_integer(char* out, UInt128 value) {
  if (value >> 64 == 0) return put_integer(out, static_cast<uint64_t>(value));
  const UInt128 front = value / (kChunk * kChunk);
  return put_sixteen(put_wide_integer(out, front), static_cast<uint64_t>(value - front * (kChunk * kChunk)));
}

// Moves digits, and may overwrite the bytes after them.
void move_digits(char* to, const char* from) { store(to, load<std::array<char, kMaxDigits + 2>>(from)); }

// Turns the digits in [begin, end) into a decimal with `scale` places.
char* insert_mark(char* begin, char* end, int scale) {
  if (scale == 0) return end;
  if (end - begin > scale) {
    move_digits(end - scale + 1, end - scale);
    end[-scale] = '.';
    return end + 1;
  }
  char* digits = begin + 2 + scale - (end - begin);
  move_digits(digits, begin);
  std::fill(begin, digits, '0');
  begin[1] = '.';
  return begin + 2 + scale;
}

char* put_decimal(char* out, UInt128 units, int scale) {
  if (units < kChunk && scale < 8) return put_short(out, static_cast<uint64_t>(units), scale);
  return insert_mark(out, put_wide_integer(out, units), scale);
}

char* put_real(char* out, uint64_t units, int scale) {
  char* end = put_integer(out, units);
  if (scale <= 0) return std::fill_n(end, -scale, '0');
  const int digits = static_cast<int>(end - out);
  const int negated_exponent = scale - digits + 1;
  if (negated_exponent <= 4) return insert_mark(out, end, scale);
  end = store(insert_mark(out, end, digits - 1), std::array{'e', '-'});
  if (negated_exponent < 10) *end++ = '0';
  return put_integer(end, negated_exponent);
}

}  // namespace

Scaled printed_value(const Number& number) {
  if (number.is_decimal()) return {number.units(), number.scale};
  // fmt's public interface gives the shortest digits only as text, at several times the cost.
  const auto shortest = fmt::detail::dragonbox::to_decimal(std::abs(number.real_value()));
  const Int128 units = shortest.significand;
  return {number.low < 0 ? -units : units, -shortest.exponent};
}

Field format_number(const Number& number, Arena& arena) {
  if (!number.is_number()) return {};
  const bool real = number.kind == Number::Kind::real;
  const Scaled value = real ? printed_value(number) : Scaled{number.units(), number.scale};
  char* begin = arena.text(kMaxDigits + 4 + std::max(-value.scale, 0));
  *begin = '-';
  char* digits = begin + (value.units < 0);
  const UInt128 units = magnitude(value.units);
  char* end = real ? put_real(digits, static_cast<uint64_t>(units), value.scale)
                   : put_decimal(digits, units, value.scale);
  arena.shrink_to(end);
  return {begin, static_cast<size_t>(end - begin), real ? Tag::real : Tag::exact};
}

void format_numbers(const Number* numbers, size_t count, Field* out, Arena& arena) {
  constexpr size_t kLongestShort = 10;
  char* end = arena.text(count * kLongestShort);
  for (size_t i = 0; i < count; ++i) {
    const Number& number = numbers[i];
    const uint64_t units = number.low < 0 ? -static_cast<uint64_t>(number.low) : number.low;
    if (number.kind != Number::Kind::small || units >= kChunk || number.scale >= 8) {
      new (out + i) Field(format_number(number, arena));
      continue;
    }
    char* const begin = end;
    // Counts are mostly this small.
    if (static_cast<uint64_t>(number.low) < 100 && number.scale == 0) {
      const uint64_t size = units < 10 ? 1 : 2;
      store(begin, static_cast<uint16_t>((units / 10 | units % 10 << 8 | 0x3030) >> (16 - 8 * size)));
      end += size;
      out[i] = Field(begin, size, Tag::exact);
      continue;
    }
    *begin = '-';
    end = put_short(begin + (number.low < 0), units, number.scale);
    out[i] = Field(begin, end - begin, Tag::exact);
  }
}

}  // namespace wring
