#include "format/row_codec.h"

#include <algorithm>

#include "format/csv_encode.h"
#include "format/csv_grid.h"

namespace wring {
namespace {

constexpr char kFirstTagLetter = 'a';

const Field* with_tags(const Field* fields, size_t count, Arena& arena) {
  auto* out = arena.array<Field>(count);
  for (size_t i = 0; i < count; ++i) {
    char* const text = arena.text(fields[i].size + 1);
    *text = static_cast<char>(kFirstTagLetter + static_cast<int>(fields[i].tag));
    arena.shrink_to(copy_padded(text + 1, fields[i].data, fields[i].size));
    out[i] = Field(text, fields[i].missing() ? 0 : fields[i].size + 1);
  }
  return out;
}

void take_tags(Field* fields, size_t count) {
  for (Field& field : std::span(fields, count)) {
    if (!field.missing())
      field = Field(field.data + 1, field.size - 1, static_cast<Tag>(*field.data - kFirstTagLetter));
  }
}

}  // namespace

class RowCodec::LineGrid final : public Grid {
 public:
  LineGrid(const RowCodec& codec, const Field* lines, size_t count, Arena& home)
      : codec_(codec), lines_(lines), count_(count), home_(home) {}

  void fields(size_t column, Rows rows, Field* out, Arena& arena) const override {
    split().fields(column, rows, out, arena);
    if (codec_.tagged_[column]) take_tags(out, rows.count);
  }

  bool has_spans(size_t first, size_t last, char delimiter) const override {
    const auto tags = codec_.tagged_.begin();
    return delimiter == codec_.delimiter_ &&
           std::find(tags + first, tags + last + 1, true) == tags + last + 1;
  }

  void spans(size_t first, size_t last, Rows rows, Field* out, Arena& arena) const override {
    if (last - first + 1 < codec_.stored_.size()) return split().spans(first, last, rows, out, arena);
    for (size_t i = 0; i < rows.count; ++i) out[i] = lines_[rows[i]];
  }

 private:
  const CsvGrid& split() const {
    if (split_ != nullptr) return *split_;
    size_t bytes = count_;
    for (size_t i = 0; i < count_; ++i) bytes += lines_[i].size;
    char* const text = home_.text(bytes);
    char* end = text;
    for (size_t i = 0; i < count_; ++i) end = store(copy_padded(end, lines_[i].data, lines_[i].size), '\n');
    const CsvShape shape{.delimiter = codec_.delimiter_, .width = codec_.stored_.size(), .keeps_blank = true};
    const std::optional<CsvIndex> index = index_csv({text, bytes}, shape, home_);
    if (!index || index->records != count_)
      throw Error("held records are damaged; check the disk behind --tmp");
    split_ = home_.make<CsvGrid>(*index, shape);
    return *split_;
  }

  const RowCodec& codec_;
  const Field* lines_;
  size_t count_;
  Arena& home_;
  mutable const CsvGrid* split_ = nullptr;
};

RowCodec::RowCodec(const Schema& schema, const std::vector<bool>& needed)
    : width_(schema.size()), delimiter_(schema.delimiter == '"' ? ',' : schema.delimiter) {
  for (size_t i = 0; i < schema.size(); ++i) {
    if (!needed[i]) continue;
    stored_.push_back(i);
    tagged_.push_back(schema[i].tagged);
  }
  if (!stored_.empty()) empty_line_.insert(0, stored_.size() - 1, delimiter_);
}

const Field* RowCodec::encode(const Batch& batch, Arena& arena) const {
  const std::span<Column> columns = make_columns(stored_.size(), arena);
  for (size_t i = 0; i < stored_.size(); ++i) {
    columns[i] = tagged_[i] ? Column::of(with_tags(batch.fields(stored_[i], arena), batch.size, arena))
                            : batch.columns[stored_[i]];
  }
  return csv_lines(batch.with_columns(columns), {.delimiter = delimiter_}, arena);
}

void RowCodec::decode(const Field* lines, size_t count, std::span<Column> columns, Arena& home) const {
  const auto* grid = home.make<LineGrid>(*this, lines, count, home);
  for (size_t i = 0; i < stored_.size(); ++i) columns[stored_[i]] = Column::of(grid, i);
}

}  // namespace wring
