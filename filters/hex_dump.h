#pragma once

#include "filters/block_filter.h"
#include "filters/hex_rows.h"

namespace wring {

// A hex dump of a stream: decides which bytes are shown, and where rows end.
class HexDump final : public BlockFilter {
 public:
  explicit HexDump(const HexOptions& options);

  void feed(std::string_view padded, Buffer& out) override;
  void finish(Buffer& out) override;
  bool satisfied() const override { return offset_ >= end_offset_; }

 private:
  void feed_unmarked(std::string_view padded, Buffer& out);
  void feed_marked(MarkedBytes& bytes, bool at_end, Buffer& out);
  void pick_lines(MarkedBytes& bytes);
  void start_at(uint64_t offset);
  bool is_endless() const { return options_.layout == HexOptions::Layout::plain && options_.columns == 0; }

  HexOptions options_;
  HexRows rows_;
  std::optional<MarkedBytes> marked_;  // Only if an option needs to know what the bytes mean.
  Buffer short_row_;
  uint64_t offset_;                   // Of the first byte that is neither dumped nor passed over.
  uint64_t end_offset_ = kUnlimited;  // Once it is known.
  uint64_t line_ = 1;
  uint64_t line_search_;  // The offset up to which line ends are counted.
};

}  // namespace wring
