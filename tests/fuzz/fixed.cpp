// The input is a byte of options, a byte that sets the size of pieces, a line for fixed=, and records.
#include "format/field_decoder.h"
#include "format/input_formats.h"
#include "format/record_layout.h"
#include "fuzzing.h"
#include "scanning.h"

void fuzz(std::string_view input) {
  using namespace wring;
  static const auto utf8 = std::make_shared<const FieldDecoder>(std::nullopt);
  static const auto ebcdic = std::make_shared<const FieldDecoder>("IBM037");
  const uint8_t choices = take_byte(input);
  const size_t piece_size = 8 + take_byte(input);

  auto layout = std::make_shared<RecordLayout>(parse_fixed_layout(take_line(input)));
  layout->framing = static_cast<RecordLayout::Framing>((choices & 7) % 5);
  layout->counts_chars = (choices & 8) != 0;
  FormatOptions options;
  options.layout = layout;
  options.decoder = (choices & 16) != 0 ? ebcdic : utf8;
  options.pads_short = (choices & 64) != 0;
  require_consistent_reading(open_fixed, options, input, piece_size);
}
