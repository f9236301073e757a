#pragma once

#include "data/number.h"

namespace wring {

constexpr size_t kShortNumberRun = 64;

// The SIMD path of read_numbers(), for kShortNumberRun fields. Reads those that are missing or plain decimals
// of up to 8 bytes, and returns a bit for each of the others, whose place in `out` holds rubbish.
uint64_t read_short_numbers(const Field* fields, char decimal_mark, Number* out);

}  // namespace wring
