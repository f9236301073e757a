#pragma once

#include "filters/hex_options.h"
#include "filters/marked_bytes.h"

namespace wring {

// Lays out the rows of a hex dump.
class HexRows {
 public:
  explicit HexRows(const HexOptions& options);

  size_t columns() const { return columns_; }
  // The fast path, without colour or encoding: as many rows as `padded` fills, and a short one for the rest.
  void append_rows(std::string_view padded, uint64_t offset, Buffer& out);
  // One row, of the bytes in [from, to).
  void append_row(const MarkedBytes& bytes, size_t from, size_t to, uint64_t offset, Buffer& out);

 private:
  void append_slice(std::string_view padded, uint64_t offset, Buffer& out);
  char* put_digits(const MarkedBytes& bytes, size_t from, size_t to, char* out);
  char* put_nibbles(const MarkedBytes& bytes, size_t from, size_t to, int shift, char* out);
  char* put_text(const MarkedBytes& bytes, size_t from, size_t to, char* out);
  char* paint(const MarkedBytes& bytes, size_t at, char* out);
  char* unpaint(char* out);

  HexOptions options_;
  size_t columns_;
  size_t group_;
  size_t digits_width_;  // Of a full row, with the gap before the text.
  char colour_ = 0;      // The last digit of the terminal's current colour.
  Buffer digits_;
  Buffer text_;
};

}  // namespace wring
