#pragma once

#include "base/arena.h"
#include "data/field.h"

namespace wring {

// Puts quotes around the fields that hold the delimiter, a quote or a line end.
void quote_where_needed(Field* fields, size_t count, char delimiter, Arena& arena);

}  // namespace wring
