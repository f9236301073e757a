#pragma once

#include <cstring>

#include "format/line_ends.h"

namespace wring {

// Steps through a block's lines.
class LineCursor {
 public:
  struct Line {
    std::string_view text;
    size_t size = 0;  // With the line end; 0 if no complete line is left.
  };

  LineCursor(std::string_view text, bool at_end)
      : at_(text.begin()), end_(text.end()), at_end_(at_end), lf_(find('\n')), cr_(find('\r')) {}

  Line next() {
    if (lf_ < at_) lf_ = find('\n');
    if (cr_ < at_) cr_ = find('\r');
    const std::string_view text(at_, std::min(lf_, cr_));
    if (text.end() == end_ && !at_end_) return {};
    const size_t size = text.size() + (text.end() == end_ ? 0 : line_end_size(text.end(), end_));
    at_ += size;
    return {text, size};
  }

 private:
  const char* find(char byte) const {
    const void* found = std::memchr(at_, byte, end_ - at_);
    return found != nullptr ? static_cast<const char*>(found) : end_;
  }

  const char* at_;
  const char* end_;
  bool at_end_;
  const char* lf_;
  const char* cr_;
};

}  // namespace wring
