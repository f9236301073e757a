#pragma once

#include <span>
#include <string_view>

namespace wring {

// What to tell someone who writes another tool's word.
struct Translation {
  std::string_view words;  // In lower case, each with a space on both sides.
  const char* advice;
};

// The advice for `word` in any letter case, or null.
const char* translate(std::string_view word, std::span<const Translation> table);

}  // namespace wring
