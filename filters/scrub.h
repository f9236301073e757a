// Removing or replacing characters, in whole texts and in streams.
#pragma once

#include <optional>
#include <string>

#include "base/arena.h"
#include "filters/block_filter.h"
#include "filters/char_matcher.h"

namespace wring {

struct ScrubOptions {
  std::optional<std::string> drop = {};  // Classes, as CharSet reads them.
  std::optional<std::string> keep = {};
  std::string chars = {};  // Literal characters that join the classes; alone, they are dropped.
  std::string replacement = {};
  TextUnit unit = TextUnit::characters;
};

// Immutable, so threads may share it. Every text is whole, and is followed by kPadding readable bytes.
class Scrubber {
 public:
  // A wrong class, no class, or both `drop` and `keep` is a UsageError.
  explicit Scrubber(const ScrubOptions& options);

  // Appends the scrubbed text, and returns how many characters were hit. `opens_file` protects a leading
  // byte-order mark from the class `invisible`.
  uint64_t scrub(std::string_view padded, Buffer& out, bool opens_file = false) const;
  // The scrubbed text, padded; it is `padded` itself if nothing was hit. Adds the hits to `count`.
  std::string_view scrub(std::string_view padded, Arena& arena, uint64_t& count) const;

 private:
  size_t room_for(std::string_view padded) const;

  CharMatcher matcher_;
  std::string replacement_;
};

// Scrubs a stream that comes in blocks of any size. A character split between blocks is handled whole.
//   ScrubStream stream({.drop = "bad"});
class ScrubStream final : public BlockFilter {
 public:
  explicit ScrubStream(const ScrubOptions& options) : scrubber_(options) {}

  void feed(std::string_view padded, Buffer& out) override;
  // Another stream may follow.
  void finish(Buffer& out) override;
  uint64_t count() const { return count_; }

 private:
  void release(Buffer& out);
  void pass(std::string_view padded, Buffer& out);

  Scrubber scrubber_;
  Buffer unfinished_;
  uint64_t count_ = 0;
  bool at_start_ = true;
};

}  // namespace wring
