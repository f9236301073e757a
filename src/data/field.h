#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace wring {

// Where a field's text came from, which JSON output and arithmetic must know. Keys ignore it.
enum class Tag : uint8_t {
  text,     // Read from a file, or computed as text.
  exact,    // A computed decimal or a JSON number. Its decimal mark is always '.'.
  real,     // A double, in the shortest text that reads back the same.
  literal,  // true, false, or a nested JSON value.
};

inline constexpr char kNoBytes[kPadding] = {};

// A value's bytes, unquoted. kPadding bytes after them may be read. Empty means missing.
struct Field {
  const char* data = kNoBytes;
  uint32_t size = 0;
  Tag tag = Tag::text;
  // With every byte defined, a Field is built in registers; otherwise copying a new one stalls on its parts.
  uint8_t unused_byte = 0;
  uint16_t unused_bytes = 0;

  Field() = default;
  Field(const char* bytes, size_t count, Tag origin = Tag::text)
      : data(bytes), size(static_cast<uint32_t>(count)), tag(origin) {}
  explicit Field(std::string_view padded, Tag origin = Tag::text)
      : Field(padded.data(), padded.size(), origin) {}

  bool missing() const { return size == 0; }
  std::string_view view() const { return {data, size}; }
};

}  // namespace wring
