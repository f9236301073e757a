#pragma once

#include <optional>
#include <string>

#include "base/settings.h"
#include "filters/hex_digits.h"

namespace wring {

struct HexOptions {
  enum class Layout {
    rows,   // Offset, digits and text, as xxd prints them.
    plain,  // Digits only.
    over,   // Each line of text, with the two digits under each byte.
  };
  Layout layout = Layout::rows;
  std::optional<size_t> columns = {};  // Bytes per row. 0 is the default too, but one endless row if plain.
  size_t group = 2;                    // Bytes between spaces; 0 for no spaces.
  LetterCase letters = LetterCase::lower;
  bool colour = false;
  bool only_bad = false;                     // Only rows that hold a byte of the class `bad`.
  std::optional<std::string> encoding = {};  // Of the text, which is otherwise shown as ASCII.

  uint64_t first_offset = 0;  // That of the first byte fed.
  uint64_t first_line = 1;
  uint64_t last_line = kUnlimited;
  uint64_t length = kUnlimited;  // The most bytes to dump.
};

}  // namespace wring
