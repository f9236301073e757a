#pragma once

#include <array>

#include "filters/block_filter.h"
#include "filters/char_matcher.h"

namespace wring {

// For text that mixes UTF-8 with an old code page: converts the stray bytes, and leaves valid characters.
// A stray that the code page does not define stays as it is.
class StrayConverter final : public BlockFilter {
 public:
  // An unknown name, or an encoding of more than a byte per character, is a UsageError.
  explicit StrayConverter(const std::string& code_page);

  void feed(std::string_view padded, Buffer& out) override;
  void finish(Buffer& out) override;
  uint64_t count() const { return count_; }

 private:
  void convert(size_t size, Buffer& out);

  CharMatcher strays_{CharSet("invalid")};
  std::array<std::string, 128> meanings_;  // From 0x80; empty if undefined.
  Buffer text_;
  std::vector<uint32_t> found_;
  uint64_t count_ = 0;
};

}  // namespace wring
