// The input is a byte of options, a byte that sets the size of pieces, and CSV.
#include "format/input_formats.h"
#include "fuzzing.h"
#include "scanning.h"

void fuzz(std::string_view input) {
  using namespace wring;
  const uint8_t choices = take_byte(input);
  const size_t piece_size = 8 + take_byte(input);
  FormatOptions options;
  if ((choices & 1) != 0) options.csv.delimiter = ',';
  if ((choices & 2) != 0) options.csv.header = false;
  if ((choices & 4) != 0) options.csv.dialect.quote.reset();
  if ((choices & 8) != 0) options.csv.dialect.escape = '\\';
  if ((choices & 16) != 0) options.csv.dialect.comment = "#";
  options.keeps_blank = (choices & 64) != 0;
  options.pads_short = (choices & 128) != 0;
  require_consistent_reading(open_csv, options, input, piece_size);
}
