#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "data/field.h"

namespace wring {

// Turns single fields into UTF-8, for records whose positions count bytes of their own encoding.
class FieldDecoder {
 public:
  enum class Kind : uint8_t {
    utf8,  // Nothing to do.
    single_byte,
    multi_byte,
    wide,  // Such as UTF-16, in which a line end is no single byte.
  };

  explicit FieldDecoder(const std::optional<std::string>& encoding);

  Kind kind() const { return kind_; }
  bool is_ebcdic() const { return is_ebcdic_; }
  char space() const { return is_ebcdic_ ? '\x40' : ' '; }
  bool can_fail() const { return can_fail_; }

  // Nothing if the bytes are not valid in the encoding. The result is padded if they are.
  std::optional<std::string_view> decode(std::string_view bytes, Arena& arena) const;

  // In place. Those that are not valid become missing.
  void decode_all(std::span<Field> fields, Arena& arena) const;

 private:
  std::optional<std::string_view> convert(std::string_view bytes, Arena& arena) const;

  std::string encoding_;
  Kind kind_ = Kind::utf8;
  bool is_ebcdic_ = false;
  bool can_fail_ = false;
  // Up to three bytes of UTF-8, with their count in the top byte; 0 for a byte that is no character.
  std::array<uint32_t, 256> table_{};
  std::array<char, 256> ascii_{};  // With the top bit set for all other characters.
};

}  // namespace wring
