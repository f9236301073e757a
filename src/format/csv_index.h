// The SIMD scanner: finds every field's end in a block of regular CSV.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/arena.h"

namespace wring {

struct CsvShape {
  char delimiter = ',';
  std::optional<char> quote = '"';
  size_t width = 0;
  // A record of bare separators is data, not a blank row to skip. Always so for one column.
  bool keeps_blank = false;
};

struct CsvIndex {
  const char* text = nullptr;
  // For each record, the offset of the delimiter or line end after each field; ends[-1] is UINT32_MAX.
  // A CRLF is marked at its CR.
  const uint32_t* ends = nullptr;
  size_t records = 0;
  size_t consumed = 0;  // Up to the end of the last complete record, line end included.
  size_t lines = 0;     // Line ends within `consumed`, those inside quotes too.
  bool has_quotes = false;
  bool has_needless_quotes = false;
  bool has_cr = false;
  bool has_doubled_quotes = true;
};

// `padded` starts at a record and has kPadding readable bytes after it. An incomplete last record is left
// unconsumed; a CR as the last byte ends a line. Gives nothing if the block is irregular: a stray quote, text
// after a closing quote, a record of another width, a blank row, or CR CR. The scalar parser decides those.
std::optional<CsvIndex> index_csv(std::string_view padded, const CsvShape& shape, Arena& arena);

}  // namespace wring
