// A line ends in LF, CRLF, CR, or the CR CR LF of a file that was converted twice.
#pragma once

#include <cstdint>
#include <string_view>

#include "io/lookahead.h"

namespace wring {

inline bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }

// `at` is a CR or an LF.
inline size_t line_end_size(const char* at, const char* end) {
  if (*at == '\n' || end - at < 2) return 1;
  if (at[1] == '\n') return 2;
  return end - at > 2 && at[1] == '\r' && at[2] == '\n' ? 3 : 1;
}

// `text` without the last CRs, whose meaning depends on what follows.
inline std::string_view without_open_line_end(std::string_view text) {
  for (int i = 0; i < 2 && text.ends_with('\r'); ++i) text.remove_suffix(1);
  return text;
}

// The offset after the last line end that more bytes could not change, or 0.
inline size_t after_last_line_end(std::string_view text) {
  text = without_open_line_end(text);
  while (!text.empty() && !ends_line(text.back())) text.remove_suffix(1);
  return text.size();
}

// The first CR or LF, or `end`. Reads up to 8 bytes past `end`.
const char* find_line_end(const char* at, const char* end);

// As they count inside a record, where CR CR LF is two. `text` is padded.
size_t count_line_ends(std::string_view text);

// The start of a stream, as format detection sees it: no more is waited for than a question needs, and
// the answers do not depend on how the bytes arrive.
class StreamStart {
 public:
  explicit StreamStart(Lookahead& bytes) : bytes_(bytes) {}

  // What has arrived, up to `most` bytes, short of an unfinished line end. Valid until more().
  std::string_view text(size_t most) const;
  // Whether text(most) can grow no further.
  bool is_whole(size_t most) const { return ended_ || bytes_.buffered().size() >= most; }
  void more();

  struct Line {
    std::string_view text;
    size_t next;  // The offset after its line end; the line's own offset if no line was left.
  };
  Line line(size_t offset, size_t most);

  void pass(size_t size, uint64_t lines);
  void pass_byte_order_mark();
  void pass_lines(uint64_t count);
  uint64_t bytes_passed() const { return bytes_passed_; }
  uint64_t lines_passed() const { return lines_passed_; }

 private:
  Lookahead& bytes_;
  uint64_t bytes_passed_ = 0;
  uint64_t lines_passed_ = 0;
  bool ended_ = false;
};

}  // namespace wring
