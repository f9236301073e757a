#include "format/field_decoder.h"

#include <iconv.h>

#include <cerrno>
#include <memory>

#include "base/error.h"
#include "base/message.h"
#include "data/digits.h"

namespace wring {

namespace {

// False if any character is not ASCII. Both texts are padded.
bool to_ascii(std::string_view bytes, const std::array<char, 256>& table, char* out) {
  uint64_t others = 0;
  for (size_t at = 0; at < bytes.size(); at += 8) {
    uint64_t word = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i)
      word |= uint64_t{static_cast<uint8_t>(table[static_cast<uint8_t>(bytes.data()[at + i])])} << 8 * i;
    store(out + at, word);
    others |= low_bytes(word, std::min<size_t>(bytes.size() - at, 8));
  }
  return (others & every_byte(0x80)) == 0;
}

}  // namespace

FieldDecoder::FieldDecoder(const std::optional<std::string>& encoding) : encoding_(encoding.value_or("")) {
  if (!encoding || equal_ignoring_case(*encoding, "utf-8") || equal_ignoring_case(*encoding, "utf8")) return;
  kind_ = Kind::single_byte;
  Arena arena;
  for (size_t code = 0; code < table_.size(); ++code) {
    const auto byte = static_cast<char>(code);
    const std::optional<std::string_view> text = convert({&byte, 1}, arena);
    if (text ? text->empty() || text->size() > 3 : errno == EINVAL) kind_ = Kind::multi_byte;
    can_fail_ = can_fail_ || !text || kind_ == Kind::multi_byte;
    if (text && text->size() <= 3)
      table_[code] = low_bytes(load<uint32_t>(text->data()), text->size()) | text->size() << 24;
    ascii_[code] = text && text->size() == 1 ? text->front() : '\x80';
  }
  is_ebcdic_ = (table_[0xF0] & 0xFFFFFF) == '0';
  if (table_['\n'] == 0) kind_ = Kind::wide;
}

std::optional<std::string_view> FieldDecoder::decode(std::string_view bytes, Arena& arena) const {
  if (kind_ == Kind::utf8) return bytes;
  if (kind_ != Kind::single_byte) return convert(bytes, arena);
  char* const begin = arena.text(bytes.size() * 3);
  char* end = begin;
  bool is_valid = true;
  for (const unsigned char byte : bytes) {
    store(end, table_[byte]);
    end += table_[byte] >> 24;
    is_valid &= table_[byte] != 0;
  }
  arena.shrink_to(end);
  return is_valid ? std::optional(std::string_view(begin, end)) : std::nullopt;
}

void FieldDecoder::decode_all(std::span<Field> fields, Arena& arena) const {
  if (kind_ == Kind::utf8) return;
  // Most text is ASCII, which keeps its length.
  size_t bytes = 0;
  for (const Field& field : fields) bytes += field.size;
  char* end = kind_ == Kind::single_byte ? arena.text(bytes) : nullptr;
  for (Field& field : fields) {
    const Field stored = field;
    if (end != nullptr && to_ascii(stored.view(), ascii_, end)) {
      field.data = std::exchange(end, end + stored.size);
    } else {
      field = Field(decode(stored.view(), arena).value_or(Field().view()));
    }
  }
}

// Leaves the cause of a failure in errno.
std::optional<std::string_view> FieldDecoder::convert(std::string_view bytes, Arena& arena) const {
  thread_local std::string opened_for;
  thread_local std::unique_ptr<void, int (*)(iconv_t)> converter(nullptr, iconv_close);
  if (opened_for != encoding_) {
    iconv_t opened = iconv_open("UTF-8", encoding_.c_str());
    if (opened == reinterpret_cast<iconv_t>(-1)) throw_errno("cannot decode " + printable(encoding_));
    converter.reset(opened);
    opened_for = encoding_;
  }
  char* from = const_cast<char*>(bytes.data());
  size_t left = bytes.size();
  size_t room = left * 12 + 16;
  char* const begin = arena.text(room);
  char* end = begin;
  const bool is_valid = iconv(converter.get(), &from, &left, &end, &room) != static_cast<size_t>(-1);
  const int cause = errno;
  iconv(converter.get(), nullptr, nullptr, &end, &room);
  arena.shrink_to(end);
  errno = cause;
  return is_valid ? std::optional(std::string_view(begin, end)) : std::nullopt;
}

}  // namespace wring
