#pragma once

#include <algorithm>

#include "base/arena.h"
#include "data/field.h"
#include "data/schema.h"

namespace wring {

// Computed numbers are kept with '.', but are written, and so match as keys, with their input's mark.
inline Field with_decimal_mark(Field field, char from, char to, Arena& arena) {
  if (from == to || (field.tag != Tag::exact && field.tag != Tag::real)) return field;
  char* const text = arena.array<char>(field.size);
  std::replace_copy(field.data, field.data + field.size, text, from, to);
  field.data = text;
  return field;
}

// For a column that also takes the fields of `other`. Computed numbers carry their own mark. If the texts'
// marks differ, none can be read as a number that depends on which is its own.
inline void widen_to_hold(ColumnInfo& column, const ColumnInfo& other) {
  if (column.tagged && !other.tagged) {
    column.decimal = other.decimal;
  } else if (!other.tagged && column.decimal.mark != other.decimal.mark) {
    column.decimal = {.mark = '.', .inferred = true, .assumed = true};
  } else if (!other.tagged) {
    column.decimal.inferred |= other.decimal.inferred;
    column.decimal.assumed |= other.decimal.assumed;
  }
  column.tagged |= other.tagged;
}

}  // namespace wring
