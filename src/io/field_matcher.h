// Finds repeats in delimited text, for zstd to encode. In a table they nearly all start where a field does,
// and in a few columns only, so it looks nowhere else. It knows nothing of quotes: a miscounted column costs
// some compression and no more.
#pragma once

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace wring {

class FieldMatcher {
 public:
  static constexpr int kWindowLog = 20;    // Of the longest text.
  static constexpr size_t kColumns = 256;  // Later ones share these.

  // For each column, how many bytes from its separator on are hashed. 0 passes it over.
  using Widths = std::array<uint8_t, kColumns>;
  // In bits.
  using Savings = std::array<int64_t, kColumns>;

  // Chooses the widths that suit this text.
  void learn(std::string_view text);
  // With a delimiter after each of zstd's blocks. Valid until the next call.
  std::span<const ZSTD_Sequence> match(std::string_view text) { return match(text, nullptr); }

 private:
  std::span<const ZSTD_Sequence> match(std::string_view text, Savings* savings);
  Savings savings_in(std::string_view text);

  Widths widths_{};
  std::vector<uint32_t> last_seen_;
  Buffer sequences_;
};

}  // namespace wring
