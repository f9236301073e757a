#pragma once

#include <string_view>

#include "data/number.h"

namespace wring {

// Reads a number as reports print it: with a currency sign, thousands separators, and a minus before or
// after it or brackets around it. Anything else, such as misplaced separators, gives Kind::text.
Number read_money(std::string_view text, char decimal_mark);

}  // namespace wring
