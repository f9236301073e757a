#include "format/line_ends.h"

#include <algorithm>

#include "base/settings.h"
#include "data/field.h"
#include "filters/utf8.h"
#include "format/find_byte.h"

namespace wring {

const char* find_line_end(const char* at, const char* end) { return find_byte(at, end, '\n', '\r'); }

size_t count_line_ends(std::string_view text) {
  size_t count = 0;
  for (const char* at = text.begin(); (at = find_line_end(at, text.end())) < text.end(); ++at) {
    if (*at == '\r' || at == text.begin() || at[-1] != '\r') ++count;
  }
  return count;
}

std::string_view StreamStart::text(size_t most) const {
  const std::string_view arrived = bytes_.buffered().substr(0, most);
  if (arrived.empty()) return Field().view();
  return is_whole(most) ? arrived : without_open_line_end(arrived);
}

void StreamStart::more() {
  const size_t before = bytes_.buffered().size();
  // Callers look at the whole text again, so a long one must grow by a fraction.
  const size_t wanted = before + (before > kMiB ? before / 4 : 1);
  while (!ended_ && bytes_.buffered().size() < wanted) ended_ = !bytes_.fill(std::max(before / 2, 8 * kKiB));
}

StreamStart::Line StreamStart::line(size_t offset, size_t most) {
  for (;; more()) {
    const std::string_view all = text(most);
    if (all.size() < offset) continue;
    const char* const end = find_line_end(all.begin() + offset, all.end());
    const std::string_view content(all.begin() + offset, end);
    if (end != all.end()) return {content, offset + content.size() + line_end_size(end, all.end())};
    if (is_whole(most)) return {content, all.size()};
  }
}

void StreamStart::pass(size_t size, uint64_t lines) {
  bytes_.consume(size);
  bytes_passed_ += size;
  lines_passed_ += lines;
}

void StreamStart::pass_byte_order_mark() {
  while (!is_whole(kUtf8Mark.size()) && kUtf8Mark.starts_with(bytes_.buffered())) more();
  if (bytes_.buffered().starts_with(kUtf8Mark)) pass(kUtf8Mark.size(), 0);
}

void StreamStart::pass_lines(uint64_t count) {
  while (count > 0) {
    const std::string_view all = text(SIZE_MAX);
    const char* const end = find_line_end(all.begin(), all.end());
    if (end != all.end()) {
      pass(end - all.begin() + line_end_size(end, all.end()), 1);
      --count;
    } else {
      pass(all.size(), 0);
      if (ended_) return;
      more();
    }
  }
}

}  // namespace wring
