#include "filters/utf8.h"

#include <simdjson.h>
#include <utf8proc.h>

#include <bit>

namespace wring {

Rune first_rune(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  if (bytes[0] < 0x80) return {bytes[0], 1};
  int32_t code = 0;
  const ptrdiff_t size = utf8proc_iterate(bytes, static_cast<ptrdiff_t>(text.size()), &code);
  if (size < 0) return {kStrayBase + bytes[0], 1};
  return {static_cast<char32_t>(code), static_cast<uint32_t>(size)};
}

std::string encode_character(char32_t code) {
  uint8_t bytes[4];
  return {bytes, bytes + utf8proc_encode_char(static_cast<int32_t>(code), bytes)};
}

size_t unfinished_tail(std::string_view text) {
  for (size_t size = 1; size <= 3 && size <= text.size(); ++size) {
    const char byte = text[text.size() - size];
    if (is_continuation(byte)) continue;
    return size < static_cast<size_t>(std::countl_one(static_cast<uint8_t>(byte))) ? size : 0;
  }
  return 0;
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace wring
