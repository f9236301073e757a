#pragma once

#include <string_view>

#include "base/buffer.h"
#include "data/batch.h"

namespace wring {

struct CsvStyle {
  char delimiter = ',';
  char decimal_mark = '.';  // For computed numbers.
  bool crlf = false;
};

// Appends a line per record, quoting only fields that need it. Runs of untouched columns are copied raw.
// A record with nothing in it starts with "", so that it reads back.
void encode_csv(const Batch& batch, const CsvStyle& style, Buffer& out, Arena& arena);

// Each record as one such line, without its line end or the "" of an empty record. Copies nothing if the
// columns are one untouched run.
const Field* csv_lines(const Batch& batch, const CsvStyle& style, Arena& arena);

}  // namespace wring
