// Double-encoded UTF-8: text that was read as Windows-1252 or Latin-1 and saved as UTF-8 again, so that é
// became Ã©. Covers Latin, Greek and Cyrillic letters, punctuation, symbols and emoji.
#pragma once

#include <optional>
#include <string>

#include "filters/block_filter.h"
#include "filters/char_matcher.h"

namespace wring {

// The characters that a double-encoded one starts with, as classes.
constexpr std::string_view kMojibakeStarts = "U+C2-U+C5,U+CE-U+D1,U+E2,U+EF,U+F0";

struct Mojibake {
  size_t size;
  std::string original;
};

// Whether a double-encoded character starts at `at`.
std::optional<Mojibake> mojibake_at(std::string_view text, size_t at);

// Restores double-encoded characters, and leaves all else.
class MojibakeRepair final : public BlockFilter {
 public:
  void feed(std::string_view padded, Buffer& out) override;
  void finish(Buffer& out) override;
  uint64_t count() const { return count_; }

 private:
  void repair_before(size_t limit, Buffer& out);

  CharMatcher starts_{CharSet(kMojibakeStarts)};
  Buffer text_;
  size_t done_ = 0;  // The last byte that was passed on stays in `text_`, as context.
  std::vector<uint32_t> found_;
  uint64_t count_ = 0;
};

}  // namespace wring
