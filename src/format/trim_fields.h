#pragma once

#include "data/field.h"

namespace wring {

// Takes spaces and NULs off both ends of each field.
void trim_fields(Field* fields, size_t count);

}  // namespace wring
