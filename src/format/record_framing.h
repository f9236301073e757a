// Finds fixed-width records in a block: by line ends, by length, or by descriptors.
#pragma once

#include "format/record_layout.h"
#include "format/scanner.h"

namespace wring {

struct Frame {
  std::string_view text;
  size_t size = 0;              // With its line end or descriptors.
  const char* fault = nullptr;  // The framing is broken here, so no later record can be trusted.
};

class Framer {
 public:
  // Looks at the first record, and throws an Error if it shows that the layout's framing is not the file's.
  Framer(const RecordLayout& layout, bool is_ebcdic, const Opening& opening);

  bool has_lines() const { return framing_ == RecordLayout::Framing::lines; }
  bool has_fixed_size() const { return framing_ == RecordLayout::Framing::fixed; }
  // As in Scanner.
  size_t guess_cut(std::string_view window, uint64_t offset) const;
  bool walks() const { return !has_lines() && !has_fixed_size(); }

  // The complete records. With a fixed size, the stream's last may be short.
  std::span<Frame> split(const Block& block, Arena& arena) const;

 private:
  void find_ebcdic_line_end(const Opening& opening);
  void split_ebcdic_lines(const Block& block, ArenaList<Frame>& frames) const;
  void split_described(const Block& block, ArenaList<Frame>& frames) const;

  RecordLayout::Framing framing_;
  size_t record_size_;
  std::optional<char> ebcdic_line_end_;
};

}  // namespace wring
