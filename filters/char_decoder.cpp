#include "filters/char_decoder.h"

#include <cerrno>

#include "base/error.h"
#include "base/message.h"

namespace wring {

CharDecoder::CharDecoder(const std::string& encoding) : converter_(iconv_open("UTF-32LE", encoding.c_str())) {
  if (reinterpret_cast<intptr_t>(converter_) == -1) {
    throw UsageError("no encoding named {}; `iconv -l` lists them", show(encoding));
  }
  for (unsigned value = 0; value < 256; ++value) {
    const auto byte = static_cast<char>(value);
    char32_t code = convert({&byte, 1}).value_or(Rune{kNoCode, 0}).code;
    // Resetting also yields a letter that was held back in case an accent followed.
    auto* to = reinterpret_cast<char*>(&code);
    size_t room = sizeof code;
    iconv(converter_, nullptr, nullptr, &to, &room);
    if (code != kNoCode) table_.push_back(code);
  }
  if (table_.size() < 256) table_.clear();
}

std::optional<Rune> CharDecoder::convert(std::string_view bytes) {
  // Offering no more than it asks for keeps iconv from reading ahead.
  for (size_t size = 1; size <= bytes.size(); ++size) {
    char32_t codes[4] = {kNoCode};
    auto* from = const_cast<char*>(bytes.data());
    auto* to = reinterpret_cast<char*>(codes);
    size_t left = size;
    size_t room = sizeof codes;
    iconv(converter_, &from, &left, &to, &room);
    if (left < size) return Rune{codes[0], static_cast<uint32_t>(size - left)};
    if (errno != EINVAL) return Rune{kStrayBase + (static_cast<uint8_t>(bytes[0]) | 0x80U), 1};
  }
  return std::nullopt;
}

}  // namespace wring
