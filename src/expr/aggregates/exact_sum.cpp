#include "expr/aggregates/exact_sum.h"

#include "data/big_integer.h"
#include "data/nearest.h"

namespace wring {
namespace {

// The saved form: the scale and this flag; the sizes of the count and the units; those two; any LongSum.
constexpr uint8_t kHasRest = 0x80;
constexpr int kCountSizeBits = 3;

int significant_bytes(UInt128 value) {
  const auto high = static_cast<uint64_t>(value >> 64);
  const int bits = high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(value));
  return (bits + 7) / 8;
}

}  // namespace

// units * 2^exponent / 10^scale, with an exponent of at most 0.
struct ExactSum::Fraction {
  BigInteger units;
  int scale = 0;
  int exponent = 0;
  bool has_doubles = false;

  void add(const BigInteger& other, int other_scale, int other_exponent) {
    if (other_scale > scale) units = times_power_of_ten(units, other_scale - scale);
    if (other_exponent < exponent) units <<= exponent - other_exponent;
    scale = std::max(scale, other_scale);
    exponent = std::min(exponent, other_exponent);
    units += times_power_of_ten(other, scale - other_scale) << (other_exponent - exponent);
  }
  double divided_by(uint64_t divisor) const {
    return nearest_quotient(units, times_power_of_ten(divisor, scale), exponent);
  }
};

void ExactSum::move_units_to_rest(Arena& heap) {
  if (units_ != 0) rest_.add_decimal(units_, scale(), heap);
  units_ = 0;
}

void ExactSum::add_units(Int128 units, int units_scale, uint64_t values, Arena& heap) {
  if (units_scale > scale()) {
    Int128 shifted = units_;
    if (shift_left(shifted, units_scale - scale())) {
      units_ = shifted;
    } else {
      move_units_to_rest(heap);
    }
    tally_ += units_scale - scale();
  }
  if (!shift_left(units, scale() - units_scale)) {
    rest_.add_decimal(units, units_scale, heap);
    units = 0;
  }
  while (!try_add(units, scale(), values)) move_units_to_rest(heap);
}

void ExactSum::add_large(const Number& value, Arena& heap) {
  if (value.is_decimal()) return add_units(value.units(), value.scale, 1, heap);
  rest_.add_double(value.real_value(), heap);
  try_add(0, scale(), 1);
}

void ExactSum::add_square(const Number& value, Arena& heap) {
  if (value.kind == Number::Kind::small) {
    const Int128 square = Int128{value.low} * value.low;
    const int square_scale = 2 * value.scale;
    if (scale_for(square_scale) != square_scale || !try_add(square, square_scale, 1)) {
      add_units(square, square_scale, 1, heap);
    }
  } else if (value.kind == Number::Kind::wide) {
    rest_.add_decimal_square(value.units(), value.scale, heap);
  } else if (value.kind == Number::Kind::real) {
    rest_.add_double_square(value.real_value(), heap);
  }
}

ExactSum::Fraction ExactSum::fraction() const {
  Fraction sum{Int128{units_}, scale()};
  for (const LongSum::Window* window = rest_.windows(); window != nullptr; window = window->next) {
    BigInteger units;
    for (int i = window->size - 1; i >= 0; --i) units = (units << 64) + window->bins[i];
    sum.add(units, std::max(window->scale, 0), 64 * window->first);
    sum.has_doubles |= window->scale == LongSum::kBinary;
  }
  return sum;
}

Number ExactSum::long_total() const {
  const Fraction sum = fraction();
  return sum.has_doubles ? Number::real(sum.divided_by(1)) : decimal_or_nearest(sum.units, sum.scale);
}

Number ExactSum::mean() const {
  if (count() == 0) return {};
  Int128 divisor = count();
  if (rest_.empty() && shift_left(divisor, scale())) return Number::real(nearest_quotient(units_, divisor));
  return Number::real(fraction().divided_by(count()));
}

// (n * sum of squares - sum^2) / (n * (n - 1)), which is sound because nothing has been rounded.
Number ExactSum::spread(const ExactSum& squares, bool root) const {
  const auto n = static_cast<int64_t>(count());
  if (n < 2) return {};
  const Int128 pairs = Int128{n} * (n - 1);
  Int128 divisor = pairs;
  Int128 excess = 0;
  if (rest_.empty() && squares.rest_.empty() && !__builtin_mul_overflow(squares.units_, n, &excess) &&
      shift_left(divisor, squares.scale())) {
    excess -= units_ * units_;  // It is never the larger, so it fits too.
    return Number::real(root ? nearest_root(excess, divisor) : nearest_quotient(excess, divisor));
  }
  const Fraction sum = fraction();
  Fraction top = squares.fraction();
  top.units *= n;
  top.add(-(sum.units * sum.units), 2 * sum.scale, 2 * sum.exponent);
  const BigInteger bottom = times_power_of_ten(pairs, top.scale);
  return Number::real(root ? nearest_root(top.units, bottom, top.exponent)
                           : nearest_quotient(top.units, bottom, top.exponent));
}

void ExactSum::save(Buffer& out) const {
  const UInt128 zigzag = static_cast<UInt128>(units_) << 1 ^ static_cast<UInt128>(units_ >> 127);
  const int count_size = significant_bytes(count());
  const int units_size = significant_bytes(zigzag);
  char* to = out.prepare(sizeof *this);
  *to++ = static_cast<char>(scale() | (rest_.empty() ? 0 : kHasRest));
  *to++ = static_cast<char>(units_size << kCountSizeBits | count_size);
  store(to, count());
  store(to + count_size, zigzag);
  out.commit(to + count_size + units_size);
  if (!rest_.empty()) rest_.save(out);
}

const char* ExactSum::merge(const char* saved, Arena& heap) {
  const auto head = static_cast<uint8_t>(*saved++);
  const auto sizes = static_cast<uint8_t>(*saved++);
  const int count_size = sizes & ((1 << kCountSizeBits) - 1);
  const int units_size = sizes >> kCountSizeBits;
  const uint64_t values = low_bytes(load<uint64_t>(saved), count_size);
  saved += count_size;
  UInt128 zigzag = low_bytes(load<uint64_t>(saved), std::min(units_size, 8));
  if (units_size > 8) zigzag |= UInt128{low_bytes(load<uint64_t>(saved + 8), units_size - 8)} << 64;
  saved += units_size;
  const auto units = static_cast<Int128>(zigzag >> 1 ^ -(zigzag & 1));
  const int units_scale = head & ~kHasRest;
  if (scale_for(units_scale) != units_scale || !try_add(units, units_scale, values)) {
    add_units(units, units_scale, values, heap);
  }
  return (head & kHasRest) != 0 ? rest_.merge(saved, heap) : saved;
}

}  // namespace wring
