#include "scanning.h"

#include "base/error.h"
#include "format/line_ends.h"
#include "fuzzing.h"

namespace wring {
namespace {

class PieceSource final : public ByteSource {
 public:
  PieceSource(std::string_view bytes, size_t piece_size) : bytes_(bytes), piece_size_(piece_size) {}

  size_t read(char* out, size_t capacity) override {
    const size_t size = bytes_.copy(out, std::min(capacity, piece_size_));
    bytes_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view bytes_;
  size_t piece_size_;
};

struct Account {
  std::string records;
  std::string rejects;
  uint64_t lines = 0;
  uint64_t skipped = 0;

  void add(const Scan& scan, size_t width, Arena& arena) {
    for (uint32_t row = 0; row < scan.records; ++row) {
      records +=
          fmt::format("\nline {}:", lines + (scan.record_lines != nullptr ? scan.record_lines[row] : row));
      for (size_t column = 0; column < width; ++column) {
        Field field;
        if (scan.numbers != nullptr && scan.numbers[column] != nullptr) {
          field = format_number(scan.numbers[column][row], arena);
        } else {
          scan.grid->fields(column, {&row, 1}, &field, arena);
        }
        records.append(" [").append(field.view()).append("]");
      }
    }
    for (const BadRecord& bad : scan.bad) {
      rejects += fmt::format("\nline {}: {}", lines + bad.line, bad.reason);
    }
    lines += scan.lines;
    skipped += scan.skipped;
  }
};

std::string read_all(OpenFormat open, const FormatOptions& options, std::string_view input,
                     size_t piece_size) {
  Lookahead bytes(std::make_unique<PieceSource>(input, piece_size));
  const std::string name = "input";
  Account account;
  try {
    const std::unique_ptr<Scanner> scanner = open({bytes, name, options});
    for (const ColumnInfo& column : scanner->heading.columns) account.records += column.name + '|';
    const std::vector<bool> needed(scanner->heading.columns.size(), true);
    for (bool at_end = false; !at_end;) {
      at_end = !bytes.fill();
      const std::string_view text = at_end ? bytes.buffered() : without_open_line_end(bytes.buffered());
      if (text.empty()) continue;
      Arena arena;
      const Scan scan = scanner->scan({text, at_end, needed, true, false}, arena);
      account.add(scan, needed.size(), arena);
      bytes.consume(scan.consumed);
      // Such a record ends the run.
      for (const BadRecord& bad : scan.bad) {
        if (!bad.rejectable) return std::string(bad.reason);
      }
    }
  } catch (const Error& error) {
    return error.what();
  }
  return fmt::format("{}{}\n{} skipped", account.records, account.rejects, account.skipped);
}

}  // namespace

void require_consistent_reading(OpenFormat open, const FormatOptions& options, std::string_view input,
                                size_t piece_size) {
  settings().simd = false;
  const std::string reference = read_all(open, options, input, input.size());
  settings().simd = true;
  require_equal(read_all(open, options, input, input.size()), reference, "SIMD against scalar");
  require_equal(read_all(open, options, input, piece_size), reference, "in pieces against whole");
}

}  // namespace wring
