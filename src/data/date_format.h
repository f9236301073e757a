#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "data/date_parse.h"

namespace wring {

// A format in the style of strftime, with English names whatever the locale.
class DateFormat {
 public:
  enum class Use { reading, writing };

  // Throws a ProgramError at `span` if the format cannot serve that use.
  DateFormat(std::string_view format, Use use, Span span);

  // The whole text must fit, but for spaces around it.
  std::optional<Moment> read(std::string_view text) const;

  size_t max_size() const { return max_size_; }
  char* write(const Moment& moment, char* out) const;

 private:
  struct Item {
    char code;  // A directive's letter, or 0 for `byte`.
    char byte = 0;
    bool padded = true;
    bool packed = false;  // It touches another number, so only its width says where it ends.
  };
  struct Parts;

  void add(std::string_view format, Span span);
  bool has(std::string_view codes) const;
  void check_readable(Span span) const;
  static bool read_item(const Item& item, DateScanner& in, Parts& parts);

  std::vector<Item> items_;
  size_t max_size_ = 0;
};

}  // namespace wring
