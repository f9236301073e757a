#pragma once

#include <string>
#include <string_view>

#include "format/scanner.h"

namespace wring {

using OpenFormat = std::unique_ptr<Scanner> (*)(const Opening&);

// Reads `input` with the SIMD kernels, with the scalar ones, and in small pieces as from a pipe. Aborts
// unless all three give the same columns, records, lines, rejects and errors.
void require_consistent_reading(OpenFormat open, const FormatOptions& options, std::string_view input,
                                size_t piece_size);

}  // namespace wring
