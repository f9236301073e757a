// UTF-8 as the filters see it: a sequence of characters, in which each byte that belongs to none is a stray.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace wring {

// A stray byte's code is this plus the byte: a surrogate, which no valid character is.
constexpr char32_t kStrayBase = 0xDC00;
constexpr char32_t kLastCode = 0x10FFFF;
constexpr char32_t kByteOrderMarkCode = 0xFEFF;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// A character or a stray byte.
struct Rune {
  char32_t code;
  uint32_t size;

  bool stray() const { return size == 1 && code >= 0x80; }
};

inline bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// `text` must not be empty.
Rune first_rune(std::string_view text);
std::string encode_character(char32_t code);

// How many of the last bytes (0 to 3) start a character that more bytes could complete.
size_t unfinished_tail(std::string_view text);

// Neither needs padding.
inline bool is_ascii(std::string_view text) {
  uint64_t seen = 0;
  size_t at = 0;
  for (; at + 8 <= text.size(); at += 8) seen |= load<uint64_t>(text.data() + at);
  for (; at < text.size(); ++at) seen |= static_cast<uint8_t>(text[at]);
  return (seen & 0x8080808080808080) == 0;
}
bool is_utf8(std::string_view text);

}  // namespace wring
