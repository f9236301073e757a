#include "format/row_watch.h"

#include <algorithm>

#include "base/message.h"
#include "format/csv_sample.h"

namespace wring {
namespace {

// Passes the first rows on one at a time, each once it has been checked.
class RowWatch : public ByteSource {
 public:
  RowWatch(Lookahead& bytes, std::string name, const CsvOptions& options, const CsvLayout& layout)
      : name_(std::move(name)),
        stream_(bytes),
        sample_(stream_, options, name_),
        lines_(layout.lines),
        bytes_(bytes),
        delimiter_(layout.dialect.delimiter) {}

  size_t read(char* out, size_t capacity) override {
    if (is_over()) return bytes_.read(out, capacity);
    if (cleared_ == 0) clear_row();
    const size_t size = bytes_.buffered().copy(out, std::min(capacity, cleared_));
    bytes_.consume(size);
    cleared_ -= size;
    return size > 0 ? size : bytes_.read(out, capacity);
  }
  bool ready() override { return is_over() ? bytes_.ready() : cleared_ > 0; }

 protected:
  virtual bool watches(size_t rows_before, size_t bytes_before) const = 0;
  virtual void check_next_row() = 0;

  CsvRow row_at(size_t offset) { return sample_.row(offset, delimiter_).value_or(CsvRow{offset, offset}); }

  std::string name_;
  StreamStart stream_;
  CsvSample sample_;
  uint64_t lines_;

 private:
  bool is_over() const { return cleared_ == 0 && !watches(rows_seen_, bytes_seen_); }

  void clear_row() {
    check_next_row();
    const CsvRow row = row_at(0);
    bytes_seen_ += cleared_ = row.end;
    lines_ += row.lines;
    ++rows_seen_;
  }

  Lookahead& bytes_;
  char delimiter_;
  size_t rows_seen_ = 0;
  size_t bytes_seen_ = 0;
  size_t cleared_ = 0;  // Bytes that may pass.
};

class TitleWatch final : public RowWatch {
 public:
  TitleWatch(Lookahead& bytes, std::string name, const CsvOptions& options, const CsvLayout& layout)
      : RowWatch(bytes, std::move(name), options, layout), header_(layout.names[0]) {}

  bool sees_table() {
    size_t offset = 0;
    for (size_t rows = 0; watches(rows, offset); ++rows) {
      if (sample_.starts_even_rows(offset)) return true;
      offset = row_at(offset).end;
    }
    return false;
  }

 private:
  bool watches(size_t rows_before, size_t bytes_before) const override {
    return rows_before < kMostTitles && bytes_before < CsvSample::kSize / 4;
  }

  void check_next_row() override {
    if (!sample_.starts_even_rows(0)) return;
    throw Error(
        "{}:{}: a table seems to start here, below what was read as the one column {}; say skip={} if the "
        "lines above are titles, or skip=0 if there is only one column",
        printable(name_), lines_ + 1, show(header_), lines_);
  }

  std::string header_;
};

class DecimalMarkWatch final : public RowWatch {
 public:
  using RowWatch::RowWatch;

 private:
  bool watches(size_t rows_before, size_t bytes_before) const override {
    return !has_seen_point_ && rows_before < kRowsForDecimalMark && bytes_before < CsvSample::kSize;
  }

  void check_next_row() override {
    const std::optional<char> mark = row_at(0).decimal_mark();
    has_seen_point_ = mark == '.';
    if (mark != ',') return;
    throw Error(
        "{}:{}: a decimal comma shows here, but the records came so slowly that the first were passed on "
        "without one; say decimal=\",\"",
        printable(name_), lines_ + 1);
  }

  bool has_seen_point_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> watch_first_rows(Lookahead& bytes, const std::string& name,
                                             const CsvOptions& options, const CsvLayout& layout) {
  if (layout.mark_may_follow) return std::make_unique<DecimalMarkWatch>(bytes, name, options, layout);
  if (layout.names.size() != 1 || !options.header || options.skip || options.delimiter) return nullptr;
  auto watch = std::make_unique<TitleWatch>(bytes, name, options, layout);
  // Unwatched, a file can be read in parallel.
  return bytes.never_waits() && !watch->sees_table() ? nullptr : std::move(watch);
}

}  // namespace wring
