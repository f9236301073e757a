#include "format/scanner.h"

#include "format/line_ends.h"

namespace wring {

Heading pass_preamble(const Opening& opening) {
  StreamStart stream(opening.bytes);
  stream.pass_byte_order_mark();
  stream.pass_lines(opening.options.csv.skip.value_or(0));
  Heading heading;
  heading.bytes = stream.bytes_passed();
  heading.lines = stream.lines_passed();
  return heading;
}

bool starts_with(Lookahead& bytes, std::string_view prefix) {
  for (size_t size = 1; size <= prefix.size(); ++size) {
    if (bytes.peek(size) != prefix.substr(0, size)) return false;
  }
  return true;
}

size_t Scanner::guess_cut(std::string_view window, uint64_t /*offset*/) const {
  return after_last_line_end(window);
}

void ScanBuilder::add_bad(std::string_view text, std::string_view reason, std::string_view cure,
                          bool rejectable) {
  bad_.push_back({records(), static_cast<uint32_t>(scan_.lines), text, arena_.copy(reason), arena_.copy(cure),
                  rejectable});
  stopped_ = stops_at_bad_ || !rejectable;
}

Scan ScanBuilder::finish(const Grid* grid) {
  scan_.grid = grid;
  scan_.records = records();
  scan_.bad = bad_.items();
  const std::span<const uint32_t> lines = record_lines_.items();
  uint32_t drift = 0;
  for (uint32_t i = 0; i < lines.size(); ++i) drift |= lines[i] ^ i;
  if (drift != 0) scan_.record_lines = lines.data();
  return scan_;
}

void FieldGrid::fields(size_t column, Rows rows, Field* out, Arena& /*arena*/) const {
  for (size_t i = 0; i < rows.count; ++i) {
    const size_t at = starts_[rows[i]] + column;
    out[i] = at < starts_[rows[i] + 1] ? fields_[at] : Field();
  }
}

}  // namespace wring
