// The one grammar of numbers: spaces, a sign, digits with a decimal mark, an exponent, spaces.
#pragma once

#include <string_view>

#include "data/field.h"

namespace wring {

inline char mark_of(const Field& field, char column_mark) {
  return field.tag == Tag::text ? column_mark : '.';
}

// A number's text in parts. Its value is whole.fraction * 10^exponent.
struct Spelling {
  std::string_view whole;  // Without leading zeros.
  std::string_view fraction;
  int64_t exponent = 0;
  bool negative = false;
  bool plain = false;    // No spaces, plus sign or exponent.
  bool integer = false;  // No mark or exponent.

  // The fraction, without leading zeros if nothing stands before them.
  std::string_view significant_fraction() const {
    return whole.empty() ? fraction.substr(std::min(fraction.find_first_not_of('0'), fraction.size()))
                         : fraction;
  }
  // The count of digits from the first that is not zero.
  int64_t digits() const { return static_cast<int64_t>(whole.size() + significant_fraction().size()); }
  // The value is those digits / 10^scale().
  int64_t scale() const { return static_cast<int64_t>(fraction.size()) - exponent; }
  double nearest_double() const;
};

// False if the field is no number, or is one beyond a double's range.
bool scan_number(const Field& field, char decimal_mark, Spelling& spelling);

}  // namespace wring
