// The first rows of a CSV stream, read under any separator.
#pragma once

#include <optional>

#include "base/settings.h"
#include "format/csv_detect.h"
#include "format/line_ends.h"

namespace wring {

// Above a header.
constexpr size_t kMostTitles = 20;

// Offsets count from what the stream has not yet passed.
struct CsvRow {
  size_t begin = 0;
  size_t end = 0;
  size_t lines = 0;
  char delimiter = ',';
  size_t width = 0;
  size_t filled = 0;
  bool broken = false;  // By a misplaced quote.
  bool bare = false;    // Blank, or a comment.
  bool has_space = false;
  bool has_number = false;
  bool shows_comma = false;  // As the decimal mark.
  bool shows_point = false;
  bool has_doubtful_mark = false;  // As in 1,234 or 1.234.
  bool commas_are_text = true;     // Each stands between digits or before a space.
  bool lacks_a_space = false;      // After a separator that an unquoted cell follows.
  // How many spaces follow every such separator.
  CsvDialect::Spaces spacing = CsvDialect::Spaces::none;

  bool splits() const { return width > 1 && !broken; }
};

class CsvSample {
 public:
  // Rows beyond this are never looked at.
  static constexpr size_t kSize = 4 * kMiB;

  CsvSample(StreamStart& stream, const CsvOptions& options, const std::string& name);

  void fix_delimiter(char delimiter) { candidates_ = std::string(1, usual_ = delimiter); }
  StreamStart::Line line(size_t offset) { return stream_.line(offset, kSize); }

  // Each gives nothing at the end.
  std::optional<CsvRow> row(size_t offset, char delimiter);
  std::optional<CsvRow> next_filled(const CsvRow& above);
  // Under the separator that splits it. If several do, the rows below decide.
  std::optional<CsvRow> best_row(size_t offset);
  bool any_splits(size_t offset) { return !splittings(offset).empty(); }

  // Whether this row and the next split alike under a separator other than the usual one.
  bool starts_even_rows(size_t offset);

 private:
  std::vector<CsvRow> splittings(size_t offset);
  CsvRow break_tie(const std::vector<CsvRow>& rows, bool commas_are_text) const;

  StreamStart& stream_;
  const std::string& name_;
  CsvDialect dialect_;
  char usual_;
  std::string candidates_ = ",;\t|";
  Arena arena_;
};

}  // namespace wring
