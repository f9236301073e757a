// A stream under inspection, and what its first bytes show.
#pragma once

#include "cli/inspect/findings.h"
#include "format/scanner.h"
#include "io/lookahead.h"

namespace wring::inspect {

// Records longer than this are not held in memory to be checked.
constexpr size_t kLongestRecord = 16 * kMiB;

struct SubjectOptions {
  std::optional<std::string> encoding;
  std::optional<char> delimiter;
  std::optional<uint64_t> skip;
  bool is_text = false;  // No table, whatever it looks like.
};

enum class Nature { text, unmarked_utf16le, unmarked_utf16be, ebcdic, binary };

struct Table {
  CsvLayout layout;
  uint64_t header_offset = 0;
  uint64_t header_line = 1;
  std::string header;                // Without its line end.
  std::unique_ptr<Scanner> scanner;  // For its guesses at where records end.
};

class Subject {
 public:
  Subject(Stream& stream, const SubjectOptions& options);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  // The text, converted to UTF-8 if `encoding` is set. Damage ends it early, and never throws.
  Lookahead& text() { return *text_; }

  std::string name;
  std::string inner_name;
  std::vector<std::string> containers;
  std::optional<std::string> encoding;
  bool has_byte_order_mark = false;
  Nature nature = Nature::text;
  const char* format = nullptr;  // Set for a format that is no delimited table.
  std::optional<Table> table;
  std::optional<LineEnd> usual_line_end;

  std::optional<std::string> doubt;        // Why `wring read` would refuse the header.
  std::optional<uint64_t> suggested_skip;  // What would settle that.
  std::optional<std::string> damage;

 private:
  void open_text(std::unique_ptr<ByteSource> bytes);
  void find_table(const SubjectOptions& options);
  void open_table(const FormatOptions& options);
  void find_header(Table& found);

  std::unique_ptr<Lookahead> text_;
};

}  // namespace wring::inspect
