#include "format/csv_grid.h"

namespace wring {
namespace {

// Calls visit(i, begin, end) with the bytes of columns `first` to `last` in each row.
template <class Visit>
void for_each_span(const CsvIndex& index, size_t width, size_t first, size_t last, Rows rows,
                   const Visit& visit) {
  const char* const text = index.text;
  const uint32_t* const before = index.ends + first - 1;
  const uint32_t* const ends = index.ends + last;
  if (first == 0 && index.has_cr) {
    for (size_t i = 0; i < rows.count; ++i) {
      const size_t at = rows[i] * width;
      const uint32_t begin = before[at] + 1;
      const bool after_crlf = begin > 0 && text[begin - 1] == '\r' && text[begin] == '\n';
      visit(i, text + begin + (after_crlf ? 1 : 0), text + ends[at]);
    }
  } else if (rows.list != nullptr) {
    for (size_t i = 0; i < rows.count; ++i) {
      const size_t at = rows.list[i] * width;
      visit(i, text + (before[at] + 1), text + ends[at]);
    }
  } else {
    for (size_t i = 0, at = 0; i < rows.count; ++i, at += width)
      visit(i, text + (before[at] + 1), text + ends[at]);
  }
}

Field undouble(std::string_view text, char quote, Arena& arena) {
  char* const begin = arena.array<char>(text.size());
  char* end = begin;
  for (size_t i = 0; i < text.size(); i += text[i] == quote ? 2 : 1) *end++ = text[i];
  return {begin, static_cast<size_t>(end - begin)};
}

}  // namespace

void CsvGrid::fields(size_t column, Rows rows, Field* out, Arena& arena) const {
  if (!index_.has_quotes) return spans(column, column, rows, out, arena);
  const char quote = *shape_.quote;
  size_t quoted = 0;
  for_each_span(index_, shape_.width, column, column, rows,
                [&](size_t i, const char* begin, const char* end) {
                  const size_t quotes = *begin == quote ? 1 : 0;
                  quoted += quotes;
                  out[i] = Field(begin + quotes, end - begin - 2 * quotes);
                });
  if (quoted == 0 || !index_.has_doubled_quotes) return;
  for (size_t i = 0; i < rows.count; ++i) {
    if (out[i].view().find(quote) != std::string_view::npos) out[i] = undouble(out[i].view(), quote, arena);
  }
}

bool CsvGrid::has_spans(size_t /*first*/, size_t /*last*/, char delimiter) const {
  return shape_.quote == '"' && shape_.delimiter == delimiter && !index_.has_needless_quotes;
}

void CsvGrid::spans(size_t first, size_t last, Rows rows, Field* out, Arena& /*arena*/) const {
  for_each_span(index_, shape_.width, first, last, rows,
                [out](size_t i, const char* begin, const char* end) { out[i] = Field(begin, end - begin); });
}

}  // namespace wring
