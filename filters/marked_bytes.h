#pragma once

#include <optional>
#include <vector>

#include "base/buffer.h"
#include "filters/char_decoder.h"
#include "filters/char_matcher.h"

namespace wring {

// A queue of bytes, each marked with what a hex dump must know of it. Positions count from the queue's front.
class MarkedBytes {
 public:
  enum class Mark : char { none, bad, line_end };  // A line ends at the last byte of LF, CRLF or a lone CR.

  // Without an encoding, the bytes are judged as UTF-8 and have no codes.
  explicit MarkedBytes(const std::optional<std::string>& encoding);

  void push(std::string_view bytes, bool at_end);
  void pop(size_t count);

  // The bytes whose marks no later input can change. Padded.
  std::string_view settled() const { return {bytes_.data(), open_cr_.value_or(marks_.size())}; }
  Mark mark(size_t at) const { return static_cast<Mark>(marks_.data()[at]); }
  // The first position in [from, to) with this mark, or `to`.
  size_t find(Mark wanted, size_t from, size_t to) const;

  bool has_codes() const { return decoder_.has_value(); }
  // CharDecoder::kNoCode for all but a character's first byte.
  char32_t code(size_t at) const { return codes_[at]; }

 private:
  void mark_utf8(bool at_end);
  void mark_decoded(CharDecoder& decoder, bool at_end);
  void mark_member(size_t at, Rune character);

  CharMatcher notable_;
  std::optional<CharDecoder> decoder_;
  Buffer bytes_;
  Buffer marks_;
  std::vector<char32_t> codes_;
  std::vector<uint32_t> found_;
  std::optional<size_t> open_cr_;  // Where the last character starts, if it is a CR that an LF may follow.
  size_t last_cr_end_ = 0;
  bool popped_ = false;
};

}  // namespace wring
