// An aligned table for people. Workers turn values into measured cells; the pager then lays out a page of
// them at a time. Columns only ever widen, and the header is repeated when they do.
#include <utf8proc.h>

#include <algorithm>
#include <cmath>

#include "base/message.h"
#include "base/settings.h"
#include "filters/utf8.h"
#include "format/encoder.h"

namespace wring {
namespace {

constexpr size_t kPageCells = 32'768;
constexpr size_t kPageBytes = 1 * kMiB;
// A longer value is shown whole, but pushes only its own line out.
constexpr uint32_t kWidestColumn = 100;
constexpr uint32_t kGap = 2;
constexpr int kLongestBar = 30;

// Followed by `size` bytes of printable text.
struct Cell {
  uint32_t size;
  uint32_t width : 31;
  uint32_t is_text : 1;
};

// Takes the next cell off `cells`.
Cell take_cell(std::string_view& cells, std::string_view& text) {
  const auto cell = load<Cell>(cells.data());
  text = cells.substr(sizeof cell, cell.size);
  cells.remove_prefix(sizeof cell + cell.size);
  return cell;
}

void append_cell(std::string_view value, bool is_text, Buffer& out) {
  std::string visible;
  size_t width = value.size();
  if (!std::all_of(value.begin(), value.end(), [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    value = visible = printable(value);
    width = 0;
    for (std::string_view rest = value; !rest.empty();) {
      const Rune character = first_rune(rest);
      width += utf8proc_charwidth(static_cast<int32_t>(character.code));
      rest.remove_prefix(character.size);
    }
  }
  const Cell cell{static_cast<uint32_t>(value.size()), static_cast<uint32_t>(width), is_text};
  out.commit(store(out.prepare(sizeof cell), cell));
  out.append(value);
}

void append_repeated(char byte, size_t count, Buffer& out) {
  out.commit(std::fill_n(out.prepare(count), count, byte));
}

class TablePager : public Pager {
 public:
  TablePager(const Schema& schema, const EncoderOptions& options)
      : schema_(schema), line_end_(options.line_end()), columns_(schema.size()) {
    const size_t count = schema.size();
    bars_ = options.terminal && count > 2 && schema[count - 2].name == "count" &&
            schema[count - 1].name == "percent";
    if (!options.header) return;
    for (const ColumnInfo& column : schema.columns) append_cell(column.name, false, header_);
    measure(header_.view());
  }

  void add(std::string_view records, Buffer& out) override {
    while (!records.empty()) {
      const size_t size = measure(records);
      page_.append(records.substr(0, size));
      records.remove_prefix(size);
      cells_ += columns_.size();
      if (cells_ >= kPageCells || page_.size() >= kPageBytes) flush(out);
    }
  }

  void flush(Buffer& out) override {
    if (std::exchange(layout_changed_, false) && !header_.empty()) show_header(out);
    for (std::string_view cells = page_.view(); !cells.empty();) show_line(cells, bars_, out);
    page_.clear();
    cells_ = 0;
  }

 private:
  struct Layout {
    uint32_t width = 0;
    bool has_text = false;  // Otherwise it is aligned right.

    bool operator==(const Layout&) const = default;
  };

  // Fits the columns to the first record, and returns its size.
  size_t measure(std::string_view records) {
    std::string_view rest = records;
    std::string_view text;
    for (Layout& column : columns_) {
      const Cell cell = take_cell(rest, text);
      const Layout fitted{std::clamp<uint32_t>(cell.width, column.width, kWidestColumn),
                          column.has_text || cell.is_text};
      layout_changed_ = layout_changed_ || fitted != column;
      column = fitted;
    }
    if (bars_) largest_percent_ = std::max(largest_percent_, percent_in(text));
    return records.size() - rest.size();
  }

  double percent_in(std::string_view text) const {
    const Field field(text);
    Number number;
    read_numbers(&field, 1, schema_.decimal_mark, &number);
    return number.is_number() ? std::clamp(to_double(number), 0.0, 100.0) : 0;
  }

  void show_header(Buffer& out) {
    if (std::exchange(header_shown_, true)) out.append(line_end_);
    std::string_view cells = header_.view();
    show_line(cells, false, out);
    for (size_t i = 0; i < columns_.size(); ++i) {
      append_repeated(' ', i == 0 ? 0 : kGap, out);
      append_repeated('-', columns_[i].width, out);
    }
    out.append(line_end_);
  }

  void show_line(std::string_view& cells, bool with_bar, Buffer& out) const {
    size_t spaces = 0;  // Written only before text, so that no line ends in them.
    std::string_view text;
    for (const Layout& column : columns_) {
      const Cell cell = take_cell(cells, text);
      const size_t slack = column.width - std::min<uint32_t>(cell.width, column.width);
      if (!column.has_text) spaces += slack;
      if (!text.empty()) append_repeated(' ', std::exchange(spaces, 0), out);
      out.append(text);
      spaces += kGap + (column.has_text ? slack : 0);
    }
    if (const double percent = with_bar ? percent_in(text) : 0; percent > 0) {
      append_repeated(' ', spaces, out);
      show_bar(percent / largest_percent_, out);
    }
    out.append(line_end_);
  }

  static void show_bar(double share, Buffer& out) {
    constexpr char32_t kFullBlock = 0x2588;  // Each of the next seven is an eighth narrower.
    for (long eighths = std::max(std::lround(share * kLongestBar * 8), 1L); eighths > 0; eighths -= 8) {
      out.append(encode_character(kFullBlock + 8 - std::min(eighths, 8L)));
    }
  }

  const Schema& schema_;
  std::string_view line_end_;
  std::vector<Layout> columns_;
  Buffer header_;
  Buffer page_;
  size_t cells_ = 0;
  bool layout_changed_ = true;
  bool header_shown_ = false;
  bool bars_ = false;
  double largest_percent_ = 0;
};

class TableEncoder : public Encoder {
 public:
  TableEncoder(const Schema& schema, EncoderOptions options)
      : schema_(schema), options_(std::move(options)) {}

  void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) override {
    const Field* const* columns = all_fields(batch, schema_.decimal_mark, arena);
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t i = 0; i < schema_.size(); ++i) {
        Number number;
        const Field& field = columns[i][row];
        append_cell(field.view(), read_numbers(&field, 1, schema_.decimal_mark, &number), out);
      }
      if (ends != nullptr) ends[row] = out.size();
    }
  }

  std::unique_ptr<Pager> pager() const override { return std::make_unique<TablePager>(schema_, options_); }

 private:
  const Schema& schema_;
  EncoderOptions options_;
};

}  // namespace

std::unique_ptr<Encoder> make_table_encoder(const Schema& schema, const EncoderOptions& options) {
  return std::make_unique<TableEncoder>(schema, options);
}

}  // namespace wring
