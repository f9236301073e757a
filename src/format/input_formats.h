// The table of input formats. A new format is a file with its open function, and a row in the table.
#pragma once

#include <span>

#include "format/scanner.h"

namespace wring {

struct InputFormat {
  const char* name;
  std::string_view endings;  // Of file names, each followed by a space.
  std::unique_ptr<Scanner> (*open)(const Opening& opening);
  // Whether the stream starts as this format does. It must not wait for more bytes than it needs.
  bool (*recognises)(Lookahead& bytes) = nullptr;
  bool is_binary = false;        // So it decodes its own text.
  bool keys_in_records = false;  // It has no header: see Opening::settled.
};

std::span<const InputFormat> input_formats();

// Null if the name does not tell.
const InputFormat* format_of_name(std::string_view file_name);
// CSV, unless another format recognises the bytes, or JSON follows the lines that skip= names.
const InputFormat& format_of_content(Lookahead& bytes, uint64_t skip = 0);

std::unique_ptr<Scanner> open_csv(const Opening& opening);
std::unique_ptr<Scanner> open_tsv(const Opening& opening);
std::unique_ptr<Scanner> open_psv(const Opening& opening);
std::unique_ptr<Scanner> open_json(const Opening& opening);
std::unique_ptr<Scanner> open_lines(const Opening& opening);
std::unique_ptr<Scanner> open_fixed(const Opening& opening);
std::unique_ptr<Scanner> open_sas7bdat(const Opening& opening);
std::unique_ptr<Scanner> open_xpt(const Opening& opening);
bool is_json(Lookahead& bytes);
bool is_json_below(Lookahead& bytes, uint64_t lines);
bool is_sas7bdat(Lookahead& bytes);
bool is_xpt(Lookahead& bytes);

}  // namespace wring
