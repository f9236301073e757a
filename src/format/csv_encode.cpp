#include "format/csv_encode.h"

#include <algorithm>

#include "data/decimal_marks.h"
#include "format/csv_quote.h"

namespace wring {
namespace {

// A line is its pieces with delimiters between. A piece is a run of raw columns, or one encoded column.
using Pieces = std::span<const Field* const>;

// How many columns from `first` on are neighbours in one grid.
size_t run_length(std::span<const Column> columns, size_t first) {
  const Column& start = columns[first];
  size_t length = 1;
  for (; first + length < columns.size(); ++length) {
    const Column& next = columns[first + length];
    if (next.grid != start.grid || next.rows != start.rows || next.grid_column != start.grid_column + length)
      break;
  }
  return length;
}

const Field* encode_column(const Column& column, size_t count, const CsvStyle& style, Arena& arena) {
  const Field* values = fields_of(column, count, arena);
  const bool numbers_are_safe = style.decimal_mark == '.' && std::strchr(",;|\t", style.delimiter) != nullptr;
  if (column.numbers != nullptr && numbers_are_safe) return values;
  auto* piece = arena.array<Field>(count);
  std::copy_n(values, count, piece);
  for (size_t i = 0; style.decimal_mark != '.' && i < count; ++i)
    piece[i] = with_decimal_mark(piece[i], '.', style.decimal_mark, arena);
  quote_where_needed(piece, count, style.delimiter, arena);
  return piece;
}

Pieces encode_pieces(const Batch& batch, const CsvStyle& style, Arena& arena) {
  const auto** pieces = arena.array<const Field*>(batch.columns.size());
  size_t count = 0;
  for (size_t first = 0; first < batch.columns.size();) {
    const Column& column = batch.columns[first];
    const size_t length = run_length(batch.columns, first);
    const size_t last = column.grid_column + length - 1;
    if (column.grid != nullptr && column.grid->has_spans(column.grid_column, last, style.delimiter)) {
      auto* spans = arena.array<Field>(batch.size);
      column.grid->spans(column.grid_column, last, {column.rows, batch.size}, spans, arena);
      pieces[count++] = spans;
    } else {
      for (const Column& each : batch.columns.subspan(first, length)) {
        pieces[count++] = encode_column(each, batch.size, style, arena);
      }
    }
    first += length;
  }
  return {pieces, count};
}

size_t total_size(Pieces pieces, size_t rows) {
  size_t bytes = pieces.size() * rows;
  for (const Field* piece : pieces) {
    for (size_t i = 0; i < rows; ++i) bytes += piece[i].size;
  }
  return bytes;
}

// Returns the end of the line, where a delimiter too many has been written.
inline char* join_pieces(char* out, Pieces pieces, size_t row, char delimiter) {
  for (const Field* piece : pieces)
    out = store(copy_padded(out, piece[row].data, piece[row].size), delimiter);
  return out - 1;
}

}  // namespace

void encode_csv(const Batch& batch, const CsvStyle& style, Buffer& out, Arena& arena) {
  if (batch.columns.empty() || batch.size == 0) return;
  const Arena::Scope scope(arena);
  const Pieces pieces = encode_pieces(batch, style, arena);
  constexpr size_t kMostAddedToLine = 3;
  char* end = out.prepare(total_size(pieces, batch.size) + kMostAddedToLine * batch.size);
  const size_t empty_size = batch.columns.size() - 1;
  const size_t rows = batch.size;
  const CsvStyle local = style;  // Stores through char* would otherwise force reloads.
  for (size_t row = 0; row < rows; ++row) {
    char* const line = end;
    end = join_pieces(line, pieces, row, local.delimiter);
    if (end == line + empty_size) end = std::fill_n(std::fill_n(line, 2, '"'), empty_size, local.delimiter);
    if (local.crlf) *end++ = '\r';
    *end++ = '\n';
  }
  out.commit(end);
}

const Field* csv_lines(const Batch& batch, const CsvStyle& style, Arena& arena) {
  if (batch.columns.empty()) return fields_of(Column(), batch.size, arena);
  const Pieces pieces = encode_pieces(batch, style, arena);
  if (pieces.size() == 1) return pieces[0];
  auto* lines = arena.array<Field>(batch.size);
  char* end = arena.text(total_size(pieces, batch.size));
  for (size_t row = 0; row < batch.size; ++row) {
    char* const line = end;
    end = join_pieces(line, pieces, row, style.delimiter);
    lines[row] = Field(line, end - line);
  }
  return lines;
}

}  // namespace wring
