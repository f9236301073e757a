#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wring {

// A data description: its words, up to the closing period.
struct CopybookEntry {
  size_t line = 0;
  std::vector<std::string> words;
};

// Drops comments, and the sequence and identification areas of a source laid out as punched cards.
std::vector<CopybookEntry> split_copybook(std::string_view text);

}  // namespace wring
