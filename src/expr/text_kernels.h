// The inner loops of the text functions. All rely on the padding after a field.
#pragma once

#include <algorithm>

#include "data/field.h"

namespace wring {

// How many fields, from the first, are ASCII.
size_t count_leading_ascii(const Field* fields, size_t count);

// Copies the fields to `room`, which has padding, with the 26 letters from `first_letter` in their other
// case. Lists the rows that are not ASCII in `others`, and returns their number.
size_t flip_ascii_case(const Field* fields, size_t count, char first_letter, char* room, Field* out,
                       uint32_t* others);

// In valid UTF-8.
size_t count_characters(std::string_view padded);

// The offset of the first occurrence of a non-empty `part`, or npos.
using TextFinder = size_t (*)(std::string_view padded, std::string_view part);
TextFinder text_finder();

// A text to compare many others with.
class Prefix {
 public:
  explicit Prefix(const Field& text)
      : text_(text),
        low_mask_(low_bytes(~uint64_t{0}, std::min(text.size, 8U))),
        high_mask_(low_bytes(~uint64_t{0}, std::clamp(text.size, 8U, 16U) - 8)),
        low_(load<uint64_t>(text.data)),
        high_(load<uint64_t>(text.data + 8)) {}

  uint32_t size() const { return text_.size; }

  // `fits` says that size() bytes are there. Short texts take no branch.
  bool is_at(const char* at, bool fits) const {
    const uint64_t differences =
        ((load<uint64_t>(at) ^ low_) & low_mask_) | ((load<uint64_t>(at + 8) ^ high_) & high_mask_);
    const bool starts = (differences | static_cast<uint64_t>(!fits)) == 0;
    if (text_.size <= 16) return starts;
    return starts && std::memcmp(at, text_.data, text_.size) == 0;
  }

 private:
  Field text_;
  uint64_t low_mask_;
  uint64_t high_mask_;
  uint64_t low_;
  uint64_t high_;
};

}  // namespace wring
