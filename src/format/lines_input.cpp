// Each line is a record of one field, whatever it holds.
#include "base/error.h"
#include "format/input_formats.h"
#include "format/line_cursor.h"

namespace wring {
namespace {

class LinesGrid final : public Grid {
 public:
  explicit LinesGrid(const Field* lines) : lines_(lines) {}
  void fields(size_t /*column*/, Rows rows, Field* out, Arena& /*arena*/) const override {
    for (size_t i = 0; i < rows.count; ++i) out[i] = lines_[rows[i]];
  }

 private:
  const Field* lines_;
};

class LinesScanner final : public Scanner {
 public:
  explicit LinesScanner(std::string comment) : comment_(std::move(comment)) {}

  Scan scan(const Block& block, Arena& arena) const override {
    ScanBuilder builder(block, arena);
    ArenaList<Field> lines(arena, block.expected_records());
    LineCursor cursor(block.text, block.at_end);
    for (LineCursor::Line line; (line = cursor.next()).size > 0; builder.pass(line.size, 1)) {
      if (!comment_.empty() && line.text.starts_with(comment_)) {
        builder.add_skipped(false);
      } else {
        lines.push_back(Field(line.text));
        builder.add_record();
      }
    }
    return builder.finish(arena.make<LinesGrid>(lines.items().data()));
  }

 private:
  std::string comment_;
};

}  // namespace

std::unique_ptr<Scanner> open_lines(const Opening& opening) {
  const CsvOptions& options = opening.options.csv;
  if (options.names.size() > 1) throw UsageError("format=lines has one column, so names= takes one name");
  auto scanner = std::make_unique<LinesScanner>(options.dialect.comment);
  scanner->heading = pass_preamble(opening);
  scanner->heading.columns = {{options.names.empty() ? "line" : options.names[0]}};
  return scanner;
}

}  // namespace wring
