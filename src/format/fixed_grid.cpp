#include "format/fixed_grid.h"

#include <algorithm>

#include "filters/utf8.h"
#include "format/trim_fields.h"

namespace wring {
namespace {

// Takes up to `count` characters off `text`, and returns how many there were.
size_t pass_characters(std::string_view& text, size_t count) {
  size_t passed = 0;
  for (; passed < count && !text.empty(); ++passed)
    text.remove_prefix((text[0] & 0x80) == 0 ? 1 : first_rune(text).size);
  return passed;
}

FixedGrid::Cut cut_characters(std::string_view record, size_t offset, size_t size) {
  pass_characters(record, offset);
  const char* const begin = record.begin();
  const bool is_whole = pass_characters(record, size) == size;
  return {{begin, record.begin()}, is_whole};
}

inline FixedGrid::Cut cut_bytes(std::string_view record, size_t offset, size_t size) {
  const size_t end = std::min(offset + size, record.size());
  const size_t begin = std::min(offset, end);
  return {{record.data() + begin, end - begin}, end - begin == size};
}

}  // namespace

FixedGrid::Cut FixedGrid::cut(size_t row, const FixedField& field) const {
  return (counts_chars_ ? cut_characters : cut_bytes)(records_[row].text, field.offset, field.size);
}

bool FixedGrid::cut_all(const FixedField& field, Rows rows, Field* out) const {
  const auto with = [rows, out, records = records_, offset = field.offset,
                     size = field.size](const auto& cutter) {
    bool all_whole = true;
    for (size_t i = 0; i < rows.count; ++i) {
      const Cut part = cutter(records[rows[i]].text, offset, size);
      out[i] = Field(part.bytes);
      all_whole &= part.is_whole;
    }
    return all_whole;
  };
  return counts_chars_ ? with(cut_characters)
                       : with([](auto... arguments) { return cut_bytes(arguments...); });
}

void FixedGrid::fields(size_t column, Rows rows, Field* out, Arena& arena) const {
  cut_all(layout_.fields[column], rows, out);
  decoder_.decode_all({out, rows.count}, arena);
  trim_fields(out, rows.count);
}

}  // namespace wring
