#pragma once

#include <algorithm>

#include "base/arena.h"
#include "data/field.h"

namespace wring {

// Computed numbers are kept with '.', but are written, and so match as keys, with their input's mark.
inline Field with_decimal_mark(Field field, char from, char to, Arena& arena) {
  if (from == to || (field.tag != Tag::exact && field.tag != Tag::real)) return field;
  char* const text = arena.array<char>(field.size);
  std::replace_copy(field.data, field.data + field.size, text, from, to);
  field.data = text;
  return field;
}

}  // namespace wring
