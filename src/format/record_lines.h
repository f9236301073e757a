#pragma once

#include "format/csv_index.h"

namespace wring {

// The line, from 0, on which each record starts, for a block with line ends inside quotes.
const uint32_t* record_lines(const CsvIndex& index, size_t width, Arena& arena);

}  // namespace wring
