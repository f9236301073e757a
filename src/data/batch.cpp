#include "data/batch.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "data/gather.h"

namespace wring {

const Field* fields_of(const Column& column, size_t count, Arena& arena) {
  if (column.fields != nullptr) return gather(column.fields, column.rows, count, arena);
  auto* out = arena.array<Field>(count);
  const Rows rows{column.rows, count};
  if (column.grid != nullptr) {
    column.grid->fields(column.grid_column, rows, out, arena);
  } else if (column.numbers != nullptr) {
    format_numbers(gather(column.numbers, column.rows, count, arena), count, out, arena);
  } else {
    std::fill_n(out, count, Field());
  }
  return out;
}

const Number* numbers_of(const Column& column, size_t count, char decimal_mark, Arena& arena,
                         bool& any_text) {
  any_text = false;
  if (column.numbers != nullptr) return gather(column.numbers, column.rows, count, arena);
  auto* out = arena.array<Number>(count);
  any_text = read_numbers(fields_of(column, count, arena), count, decimal_mark, out);
  return out;
}

std::span<Column> make_columns(size_t count, Arena& arena) {
  auto* columns = arena.array<Column>(count);
  std::uninitialized_fill_n(columns, count, Column());
  return {columns, count};
}

std::span<Column> Batch::widened(size_t extra, Arena& arena) const {
  const std::span<Column> result = make_columns(columns.size() + extra, arena);
  std::copy(columns.begin(), columns.end(), result.begin());
  return result;
}

Batch Batch::select(const uint32_t* rows, size_t count, Arena& arena) const {
  const std::span<Column> selected = widened(0, arena);
  // Neighbours that shared a selection share the new one, which keeps them one span for the writer.
  const uint32_t* old_rows = nullptr;
  const uint32_t* new_rows = rows;
  for (Column& column : selected) {
    if (column.rows != nullptr && column.rows != old_rows) {
      old_rows = column.rows;
      new_rows = gather(old_rows, rows, count, arena);
    }
    column.rows = column.rows == nullptr ? rows : new_rows;
  }
  auto* selected_places = arena.array<Place>(count);
  for (size_t i = 0; i < count; ++i) selected_places[i] = place(rows[i]);

  Batch result = with_columns(selected);
  result.size = count;
  result.places = selected_places;
  return result;
}

Batch Batch::filter(const uint8_t* flags, uint8_t wanted, Arena& arena) const {
  auto* rows = arena.array<uint32_t>(size);
  size_t count = 0;
  for (uint32_t i = 0, end = size; i < end; ++i) {
    rows[count] = i;
    count += flags[i] == wanted ? 1 : 0;
  }
  return count == size ? *this : select(rows, count, arena);
}

Batch Batch::project(std::span<const size_t> indices, Arena& arena) const {
  const std::span<Column> picked = make_columns(indices.size(), arena);
  for (size_t i = 0; i < indices.size(); ++i) picked[i] = columns[indices[i]];
  return with_columns(picked);
}

Batch Batch::slice(size_t begin, size_t end, Arena& arena) const {
  if (begin == 0) {
    Batch result = *this;
    result.size = end;
    return result;
  }
  auto* rows = arena.array<uint32_t>(end - begin);
  std::iota(rows, rows + (end - begin), static_cast<uint32_t>(begin));
  return select(rows, end - begin, arena);
}

}  // namespace wring
