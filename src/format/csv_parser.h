// The scalar reference for CSV, a record at a time. It defines what every dialect means; the SIMD scanner
// takes only the blocks on which it would agree.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/field.h"
#include "format/arena_list.h"

namespace wring {

struct CsvDialect {
  // Which spaces next to a separator are no part of the field.
  enum class Spaces : uint8_t { none, one_after, all_after, all };

  char delimiter = ',';
  std::optional<char> quote = '"';
  std::optional<char> escape = {};  // The byte after it is data.
  std::string comment = {};         // Starts a line that is skipped.
  Spaces spaces = Spaces::none;
};

struct CsvRecord {
  enum class Kind : uint8_t {
    data,
    blank,  // Only separators, or only spaces.
    comment,
    text_after_quote,
    stray_quote,  // Never closed, so the record ends with the line on which it opens.
    open_quote,   // The text ended inside quotes.
    incomplete,   // The text ended elsewhere, and more may follow.
  };
  Kind kind = Kind::data;
  size_t fields = 0;
  std::string_view text = {};  // Without its line end.
  size_t size = 0;             // With it.
  size_t lines = 0;            // Line ends, those inside quotes too.
  // The text after the quote, or the open quote, and its field.
  const char* trouble = nullptr;
  size_t trouble_field = 0;
};

// Reads the record that non-empty `padded` starts with, and appends at most `most_fields` of its fields.
// `at_end` says that no text follows. A CR as the last byte ends a line.
CsvRecord parse_csv_record(std::string_view padded, bool at_end, const CsvDialect& dialect,
                           size_t most_fields, ArenaList<Field>& fields, Arena& arena);

// Makes `record`, whose trouble is an opening quote, a stray_quote. `end` is that of the parsed text.
CsvRecord cut_at_stray_quote(CsvRecord record, const char* end);

}  // namespace wring
