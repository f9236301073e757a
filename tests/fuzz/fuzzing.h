// What the fuzz targets share. A target may end in an Error; anything else that goes wrong is a finding.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

// Each target defines this.
void fuzz(std::string_view input);

inline void require_equal(std::string_view a, std::string_view b, const char* what) {
  if (a == b) return;
  fmt::print(stderr, "{}:\n{}\n-- against --\n{}\n", what, a, b);
  std::abort();
}

// These split an input into a target's choices and its data.
inline uint8_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const uint8_t byte = input.front();
  input.remove_prefix(1);
  return byte;
}

inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return line;
}
