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
        lines_(layout.lines) {}

  bool sees_table() {
    size_t offset = 0;
    for (size_t i = 0; i < kMostTitles; ++i, offset = sample_.line(offset).next) {
      if (sample_.starts_even_rows(offset)) return true;
    }
    return false;
  }

  size_t read(char* out, size_t capacity) override {
    if (is_over()) return bytes_.read(out, capacity);
    if (cleared_ == 0) clear_line();
    const size_t size = bytes_.buffered().copy(out, std::min(capacity, cleared_));
    bytes_.consume(size);
    cleared_ -= size;
    return size > 0 ? size : bytes_.read(out, capacity);
  }
  bool ready() override { return is_over() ? bytes_.ready() : cleared_ > 0; }

 private:
  bool is_over() const { return cleared_ == 0 && lines_left_ == 0; }

  void clear_line() {
    if (sample_.starts_even_rows(0)) {
      throw Error(
          "{}:{}: a table seems to start here, below what was read as the one column {}; say skip={} if the "
          "lines above are titles, or skip=0 if there is only one column",
          printable(name_), lines_ + 1, show(header_), lines_);
    }
    cleared_ = sample_.line(0).next;
    ++lines_;
    --lines_left_;
  }

  Lookahead& bytes_;
  std::string name_;
  StreamStart stream_;
  CsvSample sample_;
  std::string header_;
  uint64_t lines_;
  size_t lines_left_ = kMostTitles;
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
