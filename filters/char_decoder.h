#pragma once

#include <iconv.h>

#include <optional>
#include <string>
#include <vector>

#include "filters/utf8.h"

namespace wring {

// Reads any iconv encoding a character at a time, for showing which bytes make which character.
class CharDecoder {
 public:
  // The code of bytes that stand for nothing themselves, such as a shift sequence.
  static constexpr char32_t kNoCode = 0xFFFFFFFF;

  // An unknown name is a UsageError.
  explicit CharDecoder(const std::string& encoding);
  CharDecoder(const CharDecoder&) = delete;
  CharDecoder& operator=(const CharDecoder&) = delete;
  ~CharDecoder() { iconv_close(converter_); }

  // The character that non-empty `bytes` start with, or nothing if it is cut off. Bytes that make no
  // character come as a stray's code.
  std::optional<Rune> next(std::string_view bytes) {
    if (table_.empty()) return convert(bytes);
    return Rune{table_[static_cast<uint8_t>(bytes[0])], 1};
  }

  // Whether every character is one byte.
  bool is_code_page() const { return !table_.empty(); }
  // In a code page; nothing if it leaves the byte undefined.
  std::optional<char32_t> code_of(char byte) const {
    const char32_t code = table_[static_cast<uint8_t>(byte)];
    return code >= kStrayBase && code <= kStrayBase + 0xFF ? std::nullopt : std::optional(code);
  }

 private:
  std::optional<Rune> convert(std::string_view bytes);

  iconv_t converter_;
  std::vector<char32_t> table_;  // Only for a code page.
};

}  // namespace wring
