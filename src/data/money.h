#pragma once

#include <string_view>

#include "data/number.h"

namespace wring {

// Reads a number as reports print it: with a currency sign, thousands separators, and a minus before or
// after it or brackets around it. Anything else, such as misplaced separators, gives Kind::text.
Number read_money(std::string_view text, char decimal_mark);

// Whether it is a number under either decimal mark, but not the same one, as 1.234 and $1,234 are.
bool depends_on_decimal_mark(std::string_view text);

}  // namespace wring
