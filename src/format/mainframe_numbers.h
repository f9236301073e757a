// Packed, zoned and binary fields. Each gives a number of Kind::text if the bytes are not of its kind, or
// hold over 38 digits.
#pragma once

#include <string_view>

#include "data/number.h"
#include "format/record_layout.h"

namespace wring {

// A field of only spaces or only NULs is missing.
Number read_packed(std::string_view bytes, const FixedField& field);
// The sign is in a digit's zone in EBCDIC, and otherwise overpunched: { A-I are +0 to +9, } J-R and p-y
// minus.
Number read_zoned(std::string_view bytes, const FixedField& field, bool is_ebcdic);
Number read_binary(std::string_view bytes, const FixedField& field);

// units / 10^decimals, for negative decimals too.
Number with_decimals(Int128 units, int decimals);

}  // namespace wring
