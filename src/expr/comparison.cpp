#include "expr/comparison.h"

#include <algorithm>

#include "base/message.h"
#include "data/date_parse.h"
#include "data/order_key.h"
#include "expr/makers.h"
#include "expr/merge_values.h"
#include "expr/text_kernels.h"
#include "filters/utf8.h"

namespace wring {
namespace {

constexpr uint8_t kLess = 1;
constexpr uint8_t kEqual = 2;
constexpr uint8_t kGreater = 4;

int sign_of(int order) { return static_cast<int>(order > 0) - static_cast<int>(order < 0); }

int compare_bytes(const Field& a, const Field& b) {
  const auto head = [](const Field& field) {
    return __builtin_bswap64(low_bytes(load<uint64_t>(field.data), std::min(field.size, 8U)));
  };
  const uint64_t a_head = head(a);
  const uint64_t b_head = head(b);
  if (a_head != b_head) return a_head < b_head ? -1 : 1;
  return sign_of(a.view().compare(b.view()));
}

// By bytes, except that a T and a space before the time count the same.
int compare_dates(const Field& a, const Field& b) {
  const auto day = [](const Field& field) {
    return UInt128{__builtin_bswap64(load<uint64_t>(field.data))} << 16 |
           __builtin_bswap16(load<uint16_t>(field.data + 8));
  };
  if (day(a) != day(b)) return static_cast<int>(day(a) > day(b)) * 2 - 1;
  const auto time = [](const Field& field) {
    return field.view().substr(std::min<size_t>(field.size, kDateSize + 1));
  };
  return sign_of(time(a).compare(time(b)));
}

bool is_date(const Argument& value) {
  return value.date || (value.constant != nullptr && is_iso_date(value.constant->field().view()));
}

void require_date(const Field& value, size_t row, const ColumnInfo& source) {
  if (value.missing() || is_iso_date(value.view())) return;
  throw RowError(
      row,
      "{}, which is not an ISO date such as 2024-01-31, so it cannot be ordered against one; "
      "convert it with date(x) or date(x, \"%d/%m/%Y\"), or if it means missing, use read missing=",
      describe_value(source, value));
}

void require_dates(Values<Field> values, size_t count, const Argument& source) {
  if (is_date(source)) return;
  for (size_t i = 0; i < count; ++i) require_date(values[i], i, source.info);
}

[[noreturn]] void throw_unlike(const Field& text, const ColumnInfo& source, const Field& number, size_t row) {
  throw RowError(
      row,
      "{}, which is not a number, so it cannot be ordered against {}; if it means missing, use read "
      "missing={}; to read it as a number, use read decimal= or number(); to compare bytes, use text()",
      describe_value(source, text), printable(number.view().substr(0, 60)), show(text.view()));
}

const Field* as_truths(const Field* values, size_t count, const ColumnInfo& source, Arena& arena) {
  auto* out = arena.array<Field>(count);
  for (size_t i = 0; i < count; ++i)
    out[i] = values[i].missing() ? Field() : truth_field(read_truth(values[i], i, source));
  return out;
}

Readings read_argument(const Argument& value, const Batch& batch, Arena& arena) {
  if (value.constant != nullptr) return {{&value.constant->number(), 0}, {&value.constant->field(), 0}};
  return read_values(value.expr->column(batch, arena), value.info, batch.size, arena);
}

// `wanted` is -1 for the least and 1 for the greatest.
ExprPtr make_extreme(const Call& call, int wanted) {
  std::vector<Argument> values = call.arguments;
  ExprNode::Traits traits = merge_values(call, values);
  const bool bytes = std::any_of(values.begin(), values.end(), [](const Argument& value) {
    return value.type == Type::text && (value.constant == nullptr || !value.constant->field().missing());
  });
  const bool dates = std::any_of(values.begin(), values.end(), is_date);
  const ColumnInfo info = traits.info;
  return make_node(std::move(traits), [=](const Batch& batch, Arena& arena, Field* out) {
    auto* best = arena.array<Number>(batch.size);
    std::fill_n(out, batch.size, Field());
    for (const Argument& value : values) {
      const Readings next = read_argument(value, batch, arena);
      for (size_t i = 0; i < batch.size; ++i) {
        const Number& number = next.numbers[i];
        if (number.missing()) continue;
        const Field field = next.field(i, arena);
        if (dates) require_date(field, i, value.info);
        int order = 0;
        if (out[i].missing()) {
          order = wanted;
        } else if (dates || bytes || (number.is_text() && best[i].is_text())) {
          order = dates ? compare_dates(field, out[i]) : compare_bytes(field, out[i]);
        } else if (can_align(number, best[i])) {
          order = compare(number, best[i]);
        } else if (number.is_text() || best[i].is_text()) {
          if (number.is_text()) throw_unlike(field, value.info, out[i], i);
          throw_unlike(out[i], info, field, i);
        } else {
          order = sign_of(compare_values(field, info.decimal.mark, out[i], info.decimal.mark));
        }
        if (order != wanted) continue;
        out[i] = field;
        best[i] = number;
      }
    }
  });
}

}  // namespace

bool needs_characters(const Argument& value) {
  return value.constant != nullptr && !is_ascii(value.constant->field().view()) &&
         is_utf8(value.constant->field().view());
}

Comparison::Comparison(std::string_view spelling, const Argument& left, const Argument& right)
    : left_(left), right_(right) {
  if (spelling[0] == '<' || spelling[0] == '!') accepted_ |= kLess;
  if (spelling[0] == '>' || spelling[0] == '!') accepted_ |= kGreater;
  if (spelling.back() == '=' && spelling[0] != '!') accepted_ |= kEqual;

  const auto either = [&](Type type) { return left.type == type || right.type == type; };
  if (either(Type::number) && (either(Type::test) || left.date || right.date)) {
    throw ProgramError({std::min(left.span.begin, right.span.begin), std::max(left.span.end, right.span.end)},
                       "a number cannot be compared with {}",
                       either(Type::test) ? "a test, which is true or false"
                                          : "a date; write it in quotes, as in \"2024-01-31\"");
  }
  const bool right_is_text = right.constant != nullptr && !right.constant->number().is_number();
  if (orders() && (is_date(left) || is_date(right))) {
    rule_ = Rule::dates;
  } else if (either(Type::text) || (!orders() && right_is_text && !either(Type::test))) {
    rule_ = Rule::bytes;
  } else if (either(Type::test)) {
    rule_ = Rule::truths;
  }
}

bool Comparison::orders() const { return accepted_ != kEqual && accepted_ != (kLess | kGreater); }

void Comparison::run(const Column& left, const Batch& batch, Arena& arena, uint8_t* out) const {
  const size_t count = batch.size;
  if (rule_ == Rule::values) {
    if (needs_characters(right_)) require_utf8(fields_of(left, count, arena), count, left_.info);
    return compare_as_values(left, batch, arena, out);
  }
  const Field* left_fields = fields_of(left, count, arena);
  if (needs_characters(right_)) require_utf8(left_fields, count, left_.info);
  Values<Field> right_fields =
      needs_characters(left_) ? right_.texts(batch, arena) : right_.fields(batch, arena);
  if (rule_ == Rule::dates) return compare_as_dates(left_fields, right_fields, count, out);
  if (rule_ == Rule::truths) {
    left_fields = as_truths(left_fields, count, left_.info, arena);
    right_fields.data = as_truths(right_fields.data, right_fields.mask == 0 ? 1 : count, right_.info, arena);
  }
  compare_as_bytes(left_fields, right_fields, count, out);
}

void Comparison::compare_as_values(const Column& left, const Batch& batch, Arena& arena, uint8_t* out) const {
  const Readings a = read_values(left, left_.info, batch.size, arena);
  const Readings b = read_argument(right_, batch, arena);
  const Number* a_numbers = a.numbers.data;
  const Values<Number> b_numbers = b.numbers;
  const unsigned accepted = accepted_;
  for (size_t i = 0, count = batch.size; i < count; ++i) {
    if (can_align(a_numbers[i], b_numbers[i])) [[likely]] {
      out[i] = accepted >> (compare(a_numbers[i], b_numbers[i]) + 1) & 1;
    } else {
      out[i] = compare_unlike(a, b, i, arena);
    }
  }
}

// Any pair but two small decimals.
uint8_t Comparison::compare_unlike(const Readings& left, const Readings& right, size_t row,
                                   Arena& arena) const {
  const Number& a = left.numbers[row];
  const Number& b = right.numbers[row];
  if (a.missing() || b.missing()) return orders() ? 0 : accepts(a.missing() == b.missing() ? 0 : 1);
  if (a.is_text() && b.is_text()) return accepts(compare_bytes(left.fields[row], right.fields[row]));
  if (a.is_text() || b.is_text()) {
    if (!orders()) return accepts(1);
    if (a.is_text()) throw_unlike(left.fields[row], left_.info, right.field(row, arena), row);
    throw_unlike(right.fields[row], right_.info, left.field(row, arena), row);
  }
  const int order = sign_of(compare(a, b));
  if (order != 0) return accepts(order);
  // Texts of over 38 digits may differ where their doubles do not.
  return accepts(sign_of(compare_values(left.field(row, arena), left_.info.decimal.mark,
                                        right.field(row, arena), right_.info.decimal.mark)));
}

void Comparison::compare_as_bytes(const Field* left, Values<Field> right, size_t count, uint8_t* out) const {
  if (orders()) {
    for (size_t i = 0; i < count; ++i) {
      out[i] = accepts(compare_bytes(left[i], right[i])) &
               static_cast<uint8_t>(!left[i].missing() && !right[i].missing());
    }
    return;
  }
  const bool negated = accepted_ != kEqual;
  if (right.mask == 0) {
    const Prefix wanted(right[0]);
    for (size_t i = 0; i < count; ++i)
      out[i] = wanted.is_at(left[i].data, left[i].size == wanted.size()) != negated;
  } else {
    for (size_t i = 0; i < count; ++i) out[i] = (left[i].view() == right[i].view()) != negated;
  }
}

void Comparison::compare_as_dates(const Field* left, Values<Field> right, size_t count, uint8_t* out) const {
  require_dates({left}, count, left_);
  require_dates(right, count, right_);
  for (size_t i = 0; i < count; ++i) {
    out[i] = left[i].missing() || right[i].missing() ? 0 : accepts(compare_dates(left[i], right[i]));
  }
}

ExprPtr make_comparison(const Call& call) {
  // A constant is cheapest on the right.
  const size_t left = call[0].constant != nullptr ? 1 : 0;
  std::string spelling = call.tree.text;
  if (left == 1 && (spelling[0] == '<' || spelling[0] == '>')) spelling[0] = spelling[0] == '<' ? '>' : '<';
  const Comparison comparison(spelling, call[left], call[1 - left]);
  return call.test([comparison, value = call[left].expr](const Batch& batch, Arena& arena, uint8_t* out) {
    const Arena::Scope scratch(arena);
    comparison.run(value->column(batch, arena), batch, arena, out);
  });
}

ExprPtr make_least(const Call& call) { return make_extreme(call, -1); }
ExprPtr make_greatest(const Call& call) { return make_extreme(call, 1); }

}  // namespace wring
