// Single characters of UTF-8.
#pragma once

#include <utf8proc.h>

#include <string_view>

#include "filters/utf8.h"

namespace wring {

struct Character {
  int32_t code;  // Negative for a byte that is not UTF-8.
  size_t size;
};

// `text` must not be empty.
inline Character first_character(std::string_view text) {
  int32_t code = 0;
  const ptrdiff_t size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                          static_cast<ptrdiff_t>(text.size()), &code);
  return size < 0 ? Character{-1, 1} : Character{code, static_cast<size_t>(size)};
}

// Writes at most four bytes and returns their end.
inline char* write_character(char* out, int32_t code) {
  return out + utf8proc_encode_char(code, reinterpret_cast<uint8_t*>(out));
}

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
inline bool is_ascii_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

// Unicode's White_Space.
inline bool is_white_space(int32_t code) {
  if (code < 0xA0) return code == ' ' || (code >= '\t' && code <= '\r') || code == 0x85;
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
}

}  // namespace wring
