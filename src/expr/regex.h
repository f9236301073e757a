// Regular expressions in RE2's syntax.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace wring {

// Workers that share one wait on its lock, so each has its own.
class Regex {
 public:
  explicit Regex(std::string_view pattern);
  ~Regex();

  // Empty if the pattern is good, which everything else requires.
  std::string fault() const;
  size_t groups() const;

  // Finds the first match at or after `from` in valid UTF-8, and fills `found` with it and its groups.
  // `ascii` promises that the text is, which allows a faster way.
  bool search(std::string_view padded, bool ascii, size_t from, std::span<std::string_view> found);

 private:
  struct Engines;
  std::unique_ptr<Engines> engines_;
};

}  // namespace wring
