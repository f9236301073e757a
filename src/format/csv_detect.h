// Works out a CSV stream's dialect, header and decimal mark from the shortest prefix that settles them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "format/csv_parser.h"
#include "io/lookahead.h"

namespace wring {

// What the user said. Whatever is not given is detected.
struct CsvOptions {
  std::optional<char> delimiter = {};
  CsvDialect dialect = {};  // Its delimiter is the one assumed when the content shows none.
  std::optional<uint64_t> skip = {};
  bool header = true;
  std::vector<std::string> names = {};
  // Look for the decimal mark in a file with any separator, in none, or by default if it has semicolons.
  std::optional<bool> seeks_decimal_mark = {};
};

struct CsvLayout {
  CsvDialect dialect;
  std::vector<std::string> names;    // None for an empty input.
  std::optional<char> decimal_mark;  // If the first records show it beyond doubt.
  bool has_doubtful_mark = false;    // They do not, yet hold a number that depends on it.
  uint64_t bytes = 0;                // What stands before the first record.
  uint64_t lines = 0;
  uint64_t lines_skipped = 0;  // Titles, comments and blank lines above the header.
};

// The first line may be the header or a title.
class DoubtfulHeader : public Error {
 public:
  template <class... Args>
  DoubtfulHeader(uint64_t skip, fmt::format_string<Args...> text, Args&&... args)
      : Error(text, std::forward<Args>(args)...), lines_to_table(skip) {}
  uint64_t lines_to_table;  // If it is a title.
};

// Consumes what stands before the first record. `name` is for the Error thrown when the header is in doubt.
CsvLayout detect_csv(Lookahead& bytes, const std::string& name, const CsvOptions& options);

// An empty name becomes column3 and a repeated one a_2, never clashing with a real name.
std::vector<std::string> unique_names(std::vector<std::string> names);

// The decimal mark that `text` shows beyond doubt: 1,5 and 1.234,50 show a comma, and 1,234 shows nothing.
std::optional<char> shown_decimal_mark(std::string_view text);

}  // namespace wring
