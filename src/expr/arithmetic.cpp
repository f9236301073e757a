// The arithmetic operators and the functions of numbers.
#include "data/arithmetic.h"

#include <cmath>

#include "base/message.h"
#include "data/money.h"
#include "expr/makers.h"

namespace wring {
namespace {

// Sets out[i] = compute(i).
template <class Compute>
void fill(size_t count, const std::string& expression, Number* out, const Compute& compute) {
  size_t row = 0;
  try {
    for (; row < count; ++row) out[row] = compute(row);
  } catch (const OutOfRange&) {
    throw RowError(row, "{} is beyond the largest number, about 1.8e308", printable(expression));
  }
}

template <Number (*Operation)(const Number&, const Number&)>
void apply(Values<Number> a, Values<Number> b, size_t count, const std::string& expression, Number* out) {
  fill(count, expression, out, [a, b](size_t i) { return Operation(a[i], b[i]); });
}

auto* operation_of(char symbol) {
  switch (symbol) {
    case '+': return apply<add>;
    case '-': return apply<subtract>;
    case '*': return apply<multiply>;
    case '/': return apply<divide>;
    default: return apply<remainder>;
  }
}

// Missing where the result is undefined.
Number real_result(double value) {
  if (std::isinf(value)) throw OutOfRange();
  return std::isnan(value) ? Number() : Number::real(value);
}

template <class Compute>
ExprPtr make_unary(const Call& call, Compute compute) {
  return call.number([compute, value = as_number(call[0]), name = ast::describe(call.tree)](
                         const Batch& batch, Arena& arena, Number* out) {
    const Values<Number> in = value.numbers(batch, arena);
    fill(batch.size, name, out, [&](size_t i) { return in[i].missing() ? Number() : compute(in[i]); });
  });
}

ExprPtr make_rounding(const Call& call, Rounding rounding) {
  const WholeArgument places_argument = call.whole(1, WholeArgument::Range::any);
  return call.number([=, value = as_number(call[0]), name = ast::describe(call.tree)](
                         const Batch& batch, Arena& arena, Number* out) {
    const Values<Number> in = value.numbers(batch, arena);
    const Values<int64_t> places = places_argument.values(batch, arena);
    fill(batch.size, name, out, [&](size_t i) {
      if (places[i] == WholeArgument::kMissing) return Number();
      return round_to(in[i], static_cast<int>(std::clamp<int64_t>(places[i], INT16_MIN, INT16_MAX)),
                      rounding);
    });
  });
}

// Nothing if the power is not a decimal of at most 38 digits.
std::optional<Number> exact_power(Number base, int64_t exponent) {
  while (base.scale > 0 && base.low % 10 == 0) base = Number::integer(base.low / 10, base.scale - 1);
  if (base.scale * exponent > kMaxDigits) return std::nullopt;
  Int128 units = 1;
  for (int64_t i = 0; i < exponent; ++i) {
    if (__builtin_mul_overflow(units, base.low, &units) || !fits_decimal(units)) return std::nullopt;
  }
  return Number::decimal(units, static_cast<int>(base.scale * exponent));
}

Number power(const Number& base, const Number& exponent) {
  if (base.missing() || exponent.missing()) return {};
  const double y = to_double(exponent);
  if (base.kind == Number::Kind::small && y >= 0 && y < 128 && y == std::trunc(y)) {
    if (const auto exact = exact_power(base, static_cast<int64_t>(y))) return *exact;
  }
  const double x = to_double(base);
  return x == 0 && y < 0 ? Number() : real_result(std::pow(x, y));
}

}  // namespace

ExprPtr make_arithmetic(const Call& call) {
  std::vector<decltype(operation_of('+'))> operations;
  for (size_t k = 0; k < call.size(); ++k) {
    as_number(call[k]);
    operations.push_back(operation_of(call.tree.arguments[k].joined_by));
  }
  return call.number([operations, terms = call.arguments, name = ast::describe(call.tree)](
                         const Batch& batch, Arena& arena, Number* out) {
    const Arena::Scope scratch(arena);
    Values<Number> so_far = terms[0].numbers(batch, arena);
    for (size_t k = 1; k < terms.size(); ++k) {
      const Arena::Scope term_scratch(arena);
      operations[k](so_far, terms[k].numbers(batch, arena), batch.size, name, out);
      so_far = {out};
    }
  });
}

ExprPtr make_negate(const Call& call) {
  return make_unary(call, [](const Number& x) { return negate(x); });
}

ExprPtr make_abs(const Call& call) {
  return make_unary(call,
                    [](const Number& x) { return (x.is_decimal() ? x.high : x.low) < 0 ? negate(x) : x; });
}

ExprPtr make_round(const Call& call) { return make_rounding(call, Rounding::half_away); }
ExprPtr make_floor(const Call& call) { return make_rounding(call, Rounding::floor); }
ExprPtr make_ceil(const Call& call) { return make_rounding(call, Rounding::ceiling); }

ExprPtr make_sqrt(const Call& call) {
  return make_unary(call, [](const Number& x) { return real_result(std::sqrt(to_double(x))); });
}

ExprPtr make_exp(const Call& call) {
  return make_unary(call, [](const Number& x) { return real_result(std::exp(to_double(x))); });
}

ExprPtr make_ln(const Call& call) {
  return make_unary(call, [](const Number& x) {
    const double value = to_double(x);
    return value > 0 ? Number::real(std::log(value)) : Number();
  });
}

ExprPtr make_pow(const Call& call) {
  return call.number([x = as_number(call[0]), y = as_number(call[1]), name = ast::describe(call.tree)](
                         const Batch& batch, Arena& arena, Number* out) {
    const Values<Number> bases = x.numbers(batch, arena);
    apply<power>(bases, y.numbers(batch, arena), batch.size, name, out);
  });
}

ExprPtr make_number(const Call& call) {
  const auto fallback = call.size() > 1 ? std::optional(as_number(call[1])) : std::nullopt;
  return call.number([value = call[0], fallback](const Batch& batch, Arena& arena, Number* out) {
    const Field* fields = value.expr->fields(batch, arena);
    const char mark = value.info.decimal.mark;
    if (value.info.decimal.assumed) require_clear_mark(fields, batch.size, value.info);
    if (!read_numbers(fields, batch.size, mark, out)) return;
    const Values<Number> otherwise = fallback ? fallback->numbers(batch, arena) : Values<Number>();
    for (size_t i = 0; i < batch.size; ++i) {
      if (!out[i].is_text()) continue;
      // In a semicolon file the point is only a default, and 1,500 may well be one and a half.
      if (mark == '.') check_decimal_mark(fields[i], i, value.info);
      out[i] = read_money(fields[i].view(), mark);
      if (value.info.decimal.assumed && (out[i].is_text() ? read_money(fields[i].view(), ',').is_number()
                                                          : depends_on_decimal_mark(fields[i].view())))
        throw_doubtful_mark(fields[i], i, value.info);
      if (!out[i].is_text()) continue;
      check_decimal_mark(fields[i], i, value.info);
      if (!fallback) {
        throw RowError(
            i,
            "{}, which number() cannot read; if it means missing, use read missing={} or number(x, "
            "\"\"); for another decimal mark, use read decimal=",
            describe_value(value.info, fields[i]), show(fields[i].view()));
      }
      out[i] = otherwise[i];
    }
  });
}

}  // namespace wring
