#pragma once

#include "filters/block_filter.h"
#include "filters/hex_options.h"

namespace wring {

// Turns a dump, in rows or plain, back into bytes. Gaps between rows become zeros, and `first_offset` is
// added to every row's offset. Text that is no dump is an Error that gives `name` and the line.
class HexReverse final : public BlockFilter {
 public:
  explicit HexReverse(const HexOptions& options, std::string name = "dump");

  void feed(std::string_view padded, Buffer& out) override;
  void finish(Buffer& out) override;
  bool resume(Buffer& out) override;

 private:
  void read_plain(std::string_view text, Buffer& out);
  // False if zeros are still owed before the row.
  bool read_row(std::string_view row, Buffer& out);
  bool fill_gap(uint64_t offset, Buffer& out);

  HexOptions options_;
  std::string name_;
  Buffer text_;
  size_t read_ = 0;  // How much of `text_` is done.
  uint64_t line_ = 1;
  uint64_t written_ = 0;
  int open_digit_ = -1;
};

}  // namespace wring
