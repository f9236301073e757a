#pragma once

#include <span>

#include "data/number.h"
#include "format/record_layout.h"

namespace wring {

// Reads packed, zoned or binary fields. One that is not of its type, or holds over 38 digits, gives
// Kind::text, and the result says whether any did. A packed or zoned field of only spaces or only NULs is
// missing. A zoned sign is in a digit's zone in EBCDIC, and otherwise overpunched: { A-I are +0 to +9, and
// } J-R and p-y minus.
bool read_mainframe_numbers(std::span<const Field> fields, const FixedField& field, bool is_ebcdic,
                            Number* out);

// units / 10^decimals, for negative decimals too.
Number with_decimals(Int128 units, int decimals);

}  // namespace wring
