// Reading values as numbers, tests and characters, and the messages for values that are none.
#include "expr/expr.h"

#include <strings.h>

#include "base/message.h"
#include "data/date_parse.h"
#include "data/money.h"
#include "expr/node.h"
#include "expr/text_kernels.h"
#include "filters/utf8.h"

namespace wring {
namespace {

constexpr char kTruths[9 + kPadding] = "truefalse";

char other_mark(const ColumnInfo& column) { return column.decimal.mark == '.' ? ',' : '.'; }

bool has_other_mark(const Field& field, const ColumnInfo& column) {
  return read_number(field, other_mark(column)).is_number();
}

}  // namespace

const Number* Expr::numbers(const Batch& batch, Arena& arena) const {
  const ColumnInfo about = info();
  const Column values = column(batch, arena);
  if (about.decimal.assumed) require_clear_mark(fields_of(values, batch.size, arena), batch.size, about);
  bool any_text = false;
  const Number* result = numbers_of(values, batch.size, about.decimal.mark, arena, any_text);
  if (!any_text) return result;
  size_t row = 0;
  while (!result[row].is_text()) ++row;
  throw_not_number(fields_of(values, row + 1, arena)[row], row, about);
}

const uint8_t* Expr::test(const Batch& batch, Arena& arena) const {
  const ColumnInfo about = info();
  const Field* values = fields(batch, arena);
  auto* out = arena.array<uint8_t>(batch.size);
  for (size_t i = 0; i < batch.size; ++i) out[i] = !values[i].missing() && read_truth(values[i], i, about);
  return out;
}

Readings read_values(const Column& column, const ColumnInfo& info, size_t count, Arena& arena) {
  bool any_text = false;
  if (column.numbers != nullptr) return {{numbers_of(column, count, '.', arena, any_text)}, {}};
  const Field* fields = fields_of(column, count, arena);
  const Number* numbers = numbers_of(Column::of(fields), count, info.decimal.mark, arena, any_text);
  if (any_text || info.decimal.assumed) require_clear_mark(fields, count, info);
  return {{numbers}, {fields}};
}

Field truth_field(bool value) { return {kTruths + (value ? 0 : 4), value ? 4U : 5U, Tag::literal}; }

bool read_truth(const Field& field, size_t row, const ColumnInfo& column) {
  for (const bool value : {true, false}) {
    const Field word = truth_field(value);
    if (field.size == word.size && strncasecmp(field.data, word.data, word.size) == 0) return value;
  }
  throw RowError(row, "{}, which is neither true nor false; compare it with a value, using ==",
                 describe_value(column, field));
}

std::string describe_value(const ColumnInfo& column, const Field& field) {
  const std::string value = show(field.view());
  const bool literal = column.name == value || (field.tag == Tag::exact && column.name == field.view());
  return fmt::format("{} is {}", literal ? "the value" : printable(column.name), value);
}

void throw_not_number(const Field& field, size_t row, const ColumnInfo& column) {
  check_decimal_mark(field, row, column);
  const std::string_view text = field.view();
  std::string cure = fmt::format(
      "if it means missing, use read missing={}; for decimal {}s, use read decimal=\"{}\"; for currency "
      "signs, "
      "thousands separators and (5), use number()",
      show(text), other_mark(column) == ',' ? "comma" : "point", other_mark(column));
  if (is_iso_date(text)) cure += "; for dates, use date_add() or date_diff()";
  if (field.tag == Tag::literal && (text == "true" || text == "false"))
    cure = "to count tests, write if(TEST, 1, 0)";
  throw RowError(row, "{}, which is not a number; {}", describe_value(column, field), cure);
}

void check_decimal_mark(const Field& field, size_t row, const ColumnInfo& column) {
  if (!column.decimal.inferred || !has_other_mark(field, column)) return;
  throw RowError(
      row,
      "{}, but the first records did not show \"{}\" to be the decimal mark; say which is right with read "
      "decimal=\",\" or decimal=\".\"",
      describe_value(column, field), other_mark(column));
}

void require_clear_mark(const Field* fields, size_t count, const ColumnInfo& column) {
  if (!column.decimal.inferred) return;
  for (size_t row = 0; row < count; ++row) {
    const Field& field = fields[row];
    if (field.view().find(other_mark(column)) != std::string_view::npos &&
        read_number(field, column.decimal.mark).is_text()) {
      check_decimal_mark(field, row, column);
    }
    if (column.decimal.assumed && field.tag == Tag::text && depends_on_decimal_mark(field.view()) &&
        read_number(field, '.').is_number())
      throw_doubtful_mark(field, row, column);
  }
}

void throw_doubtful_mark(const Field& field, size_t row, const ColumnInfo& column) {
  throw RowError(row,
                 "{}, and the first records do not show which decimal mark it has; say read decimal=\".\" or "
                 "decimal=\",\", and use number() if thousands are grouped",
                 describe_value(column, field));
}

void throw_not_utf8(const Field& field, size_t row, const ColumnInfo& column) {
  throw RowError(
      row,
      "{}, which is not UTF-8; name the file's encoding, as in read encoding=windows-1252, or remove "
      "such bytes with scrub drop=invalid",
      describe_value(column, field));
}

void require_utf8(const Field* fields, size_t count, const ColumnInfo& column) {
  for (size_t row = 0; (row += count_leading_ascii(fields + row, count - row)) < count; ++row) {
    if (!is_utf8(fields[row].view())) throw_not_utf8(fields[row], row, column);
  }
}

}  // namespace wring
