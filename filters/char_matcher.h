// Finds, counts, removes or replaces the members of a CharSet, 64 bytes at a time.
#pragma once

#include "filters/char_set.h"

namespace wring {

// Immutable, so threads may share it. Every text is whole (a character cut off at its end counts as strays)
// and is followed by kPadding readable bytes.
class CharMatcher {
 public:
  // A byte is in the set if bit (byte / 16 % 8) of rows[byte / 128][byte % 16] is: a form that shuffles read.
  struct ByteSet {
    alignas(16) uint8_t rows[2][16] = {};
    void add(unsigned byte) { rows[byte / 128][byte % 16] |= 1U << (byte / 16 % 8); }
  };
  struct Tables {
    ByteSet singles;      // Members one byte long.
    ByteSet full_leads;   // First bytes whose characters are all members.
    ByteSet mixed_leads;  // First bytes whose characters must be looked up.
  };

  explicit CharMatcher(CharSet set);

  const CharSet& set() const { return set_; }
  const Tables& tables() const { return tables_; }

  size_t count(std::string_view padded) const;
  // Stores the offset of each member's first byte, and returns how many there are. Needs room for one per
  // byte.
  size_t find_all(std::string_view padded, uint32_t* offsets) const;
  // Copies the text with `replacement` for each member, adds their number to `count`, and returns the end of
  // the copy. It may write up to kPadding bytes past that end.
  char* replace(std::string_view padded, std::string_view replacement, char* out, uint64_t& count) const;

 private:
  // The scalar reference.
  template <class Visit>
  void for_each_unit(std::string_view text, const Visit& visit) const;

  CharSet set_;
  Tables tables_;
};

}  // namespace wring
