#include "format/title_watch.h"

#include <algorithm>

#include "base/message.h"
#include "format/csv_sample.h"

namespace wring {
namespace {

class TitleWatch final : public ByteSource {
 public:
  TitleWatch(Lookahead& bytes, std::string name, const CsvOptions& options, const CsvLayout& layout)
      : bytes_(bytes),
        name_(std::move(name)),
        stream_(bytes),
        sample_(stream_, options, name_),
        header_(layout.names[0]),
        delimiter_(layout.dialect.delimiter),
        lines_(layout.lines) {}

  bool sees_table() {
    size_t offset = 0;
    for (size_t rows = 0; is_near_top(rows, offset); ++rows) {
      if (sample_.starts_even_rows(offset)) return true;
      offset = row_at(offset).end;
    }
    return false;
  }

  size_t read(char* out, size_t capacity) override {
    if (is_over()) return bytes_.read(out, capacity);
    if (cleared_ == 0) clear_row();
    const size_t size = bytes_.buffered().copy(out, std::min(capacity, cleared_));
    bytes_.consume(size);
    cleared_ -= size;
    return size > 0 ? size : bytes_.read(out, capacity);
  }
  bool ready() override { return is_over() ? bytes_.ready() : cleared_ > 0; }

 private:
  static bool is_near_top(size_t rows, size_t bytes) {
    return rows < kMostTitles && bytes < CsvSample::kSize / 4;
  }
  bool is_over() const { return cleared_ == 0 && !is_near_top(rows_seen_, bytes_seen_); }
  CsvRow row_at(size_t offset) { return sample_.row(offset, delimiter_).value_or(CsvRow{offset, offset}); }

  void clear_row() {
    if (sample_.starts_even_rows(0)) {
      throw Error(
          "{}:{}: a table seems to start here, below what was read as the one column {}; say skip={} if the "
          "lines above are titles, or skip=0 if there is only one column",
          printable(name_), lines_ + 1, show(header_), lines_);
    }
    const CsvRow row = row_at(0);
    bytes_seen_ += cleared_ = row.end;
    lines_ += row.lines;
    ++rows_seen_;
  }

  Lookahead& bytes_;
  std::string name_;
  StreamStart stream_;
  CsvSample sample_;
  std::string header_;
  char delimiter_;
  uint64_t lines_;
  size_t rows_seen_ = 0;
  size_t bytes_seen_ = 0;
  size_t cleared_ = 0;  // Bytes that may pass.
};

}  // namespace

std::unique_ptr<ByteSource> watch_for_table(Lookahead& bytes, const std::string& name,
                                            const CsvOptions& options, const CsvLayout& layout) {
  if (layout.names.size() != 1 || !options.header || options.skip || options.delimiter) return nullptr;
  auto watch = std::make_unique<TitleWatch>(bytes, name, options, layout);
  // Unwatched, a file can be read in parallel.
  return bytes.never_waits() && !watch->sees_table() ? nullptr : std::move(watch);
}

}  // namespace wring
