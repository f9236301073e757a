// Character classes, as `--drop` and `--keep` name them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "filters/utf8.h"

namespace wring {

// Whether text is taken as UTF-8 characters and strays, or as single bytes.
enum class TextUnit { characters, bytes };

// A set of characters and stray bytes. Tab, CR and LF are members only if named themselves.
class CharSet {
 public:
  // `classes` is a comma-separated list, perhaps empty. A mistake in it is a UsageError.
  explicit CharSet(std::string_view classes, TextUnit unit = TextUnit::characters);

  void add_literals(std::string_view text);
  // Becomes all that it did not hold, except tab, CR and LF.
  void invert();

  TextUnit unit() const { return unit_; }
  bool contains(char32_t code) const {
    return code < kPlaneSize ? (plane_[code / 64] >> code % 64 & 1) != 0 : contains_astral(code);
  }
  // Whether every code from `first` to `last` gives the same answer. May be false when unsure.
  bool is_uniform(char32_t first, char32_t last) const;
  // A byte-order mark that opens a file is no stray one, so `invisible` alone leaves it.
  bool spares_leading_mark() const { return !inverted_ && !names_mark_; }

  Rune first_unit(std::string_view text) const;

 private:
  static constexpr char32_t kPlaneSize = 0x10000;
  struct Range {
    char32_t first;
    char32_t last;
  };

  void add_item(std::string_view item);
  void add_class(std::string_view name);
  void add_numbers(std::string_view item);
  void add_named_range(char32_t first, char32_t last);
  void add_range(char32_t first, char32_t last);
  void add_categories(uint32_t categories);
  void set(char32_t code, bool member);
  bool contains_astral(char32_t code) const;

  TextUnit unit_;
  std::vector<uint64_t> plane_ = std::vector<uint64_t>(kPlaneSize / 64);  // A bit per code, strays included.
  std::vector<Range> astral_ranges_;
  uint32_t categories_ = 0;  // A bit per Unicode category.
  bool inverted_ = false;
  bool names_mark_ = false;
};

}  // namespace wring
