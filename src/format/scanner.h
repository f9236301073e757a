// The interface of an input format. A format opens a stream by reading its header, and gives a Scanner
// that turns any block of the remaining bytes into records, on any thread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"
#include "data/batch.h"
#include "data/schema.h"
#include "format/arena_list.h"
#include "format/csv_detect.h"

namespace wring {

class FieldDecoder;
struct RecordLayout;

struct FormatOptions {
  CsvOptions csv;  // Other formats share its skip, names and comment.
  bool keeps_blank = false;
  bool pads_short = false;
  std::vector<std::string> missing;
  std::optional<std::string> encoding;
  std::optional<char> decimal_mark;
  std::shared_ptr<const RecordLayout> layout;   // From fixed= or copybook=.
  std::shared_ptr<const FieldDecoder> decoder;  // For its text.
};

// One stream, to be opened.
struct Opening {
  Lookahead& bytes;
  const std::string& name;
  const FormatOptions& options;
  // For a format whose records name their own columns: those that the read has settled on, if it has;
  const Schema* settled = nullptr;
  // or else whether to find them in the whole stream, using it up, rather than in its first records.
  bool surveys = false;
};

struct Heading {
  std::vector<ColumnInfo> columns;  // None for an empty input.
  char delimiter = ',';
  std::optional<char> decimal_mark;  // If the content showed it.
  bool has_doubtful_mark = false;    // It did not, yet holds a number that depends on it.
  uint64_t bytes = 0;                // What opening consumed.
  uint64_t lines = 0;
  uint64_t lines_skipped = 0;    // Unasked, so a note tells of them.
  bool keys_may_follow = false;  // The columns are those of only the first records.
  // What the scanner is to be given instead of the rest of the stream, if that is converted or watched.
  std::unique_ptr<ByteSource> converted = {};
};

// Passes a byte-order mark and the lines that skip= names.
Heading pass_preamble(const Opening& opening);

// Waits for no byte after the first that differs.
bool starts_with(Lookahead& bytes, std::string_view prefix);

struct Block {
  std::string_view text;  // Padded; starts at a record, or at a guess of one.
  bool at_end = false;
  const std::vector<bool>& needed;  // Columns that are not may come out as missing.
  bool needs_lines = true;
  bool stops_at_bad = true;

  // A first size for lists.
  size_t expected_records() const { return std::min(text.size(), settings().block_size) / 32; }
};

struct BadRecord {
  size_t records_before = 0;
  uint32_t line = 0;
  std::string_view text;
  std::string_view reason;
  std::string_view cure;  // Beside rejects=.
  bool rejectable = true;
};

// Lines count from 0 at the block's start. All that is pointed at lives in the block or the arena.
struct Scan {
  const Grid* grid = nullptr;
  size_t records = 0;
  const uint32_t* record_lines = nullptr;  // Null if record N is on line N.
  size_t consumed = 0;                     // An incomplete last record is left over.
  size_t lines = 0;
  size_t skipped = 0;  // Blank and comment lines.
  size_t blank = 0;
  std::span<const BadRecord> bad = {};
  const Number* const* numbers = nullptr;  // For each column, what stands in for the grid's, or null.
  bool quote_is_open = false;              // In what is left over.
};

class Scanner {
 public:
  virtual ~Scanner() = default;

  // Where the last whole record in `window` probably ends, or 0. A wrong guess costs time only.
  // The window stands `offset` bytes after the first record. By default, records are lines.
  virtual size_t guess_cut(std::string_view window, uint64_t offset) const;
  // Whether records can only be found by walking from the first: windows then start at a record.
  virtual bool walks() const { return false; }

  // Has no side effects, since a block that turns out to start inside a record is scanned again.
  virtual Scan scan(const Block& block, Arena& arena) const = 0;

  Heading heading;
};

// Gathers a Scan record by record.
class ScanBuilder {
 public:
  ScanBuilder(const Block& block, Arena& arena)
      : stops_at_bad_(block.stops_at_bad),
        arena_(arena),
        record_lines_(arena, block.expected_records()),
        bad_(arena) {}

  size_t records() const { return record_lines_.size(); }
  bool stopped() const { return stopped_; }

  // Each speaks of what stands on the current line; pass() then moves on.
  void add_record() { record_lines_.push_back(static_cast<uint32_t>(scan_.lines)); }
  void add_skipped(bool is_blank) {
    ++scan_.skipped;
    scan_.blank += is_blank ? 1 : 0;
  }
  void add_bad(std::string_view text, std::string_view reason, std::string_view cure, bool rejectable = true);
  void pass(size_t bytes, size_t lines) {
    scan_.consumed += bytes;
    scan_.lines += lines;
  }
  size_t consumed() const { return scan_.consumed; }

  Scan finish(const Grid* grid);

 private:
  bool stops_at_bad_;
  bool stopped_ = false;
  Arena& arena_;
  Scan scan_;
  ArenaList<uint32_t> record_lines_;
  ArenaList<BadRecord> bad_;
};

// Fields stored record by record. A record with fewer than the others has missing values at its end.
class FieldGrid final : public Grid {
 public:
  // `starts` has an entry for each record, and one for the end.
  FieldGrid(const Field* fields, const uint32_t* starts) : fields_(fields), starts_(starts) {}
  void fields(size_t column, Rows rows, Field* out, Arena& arena) const override;

 private:
  const Field* fields_;
  const uint32_t* starts_;
};

}  // namespace wring
