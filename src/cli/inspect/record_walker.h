#pragma once

#include <vector>

#include "cli/inspect/subject.h"
#include "filters/utf8.h"

namespace wring::inspect {

// Text that starts where a record does, or where an oversize one was broken off.
struct Piece {
  std::string_view text;  // Padded; does not end within a line end.
  uint64_t offset = 0;
  bool starts_mid_line = false;
  bool at_end = false;
  bool cut_short = false;  // By damage, so an unfinished last record is no fault of its own.
};

// Steps through a piece with read's scalar parser and judges each record's structure. What is no record (a
// title, a file that is no table, the rest of an oversize record) passes as plain lines.
class RecordWalker {
 public:
  RecordWalker(const Subject& subject, const Piece& piece, Tally& tally, Arena& arena);

  // Moves over a record or line and adds it to the tally. False if no whole one is left.
  bool next();

  size_t begin() const { return begin_; }
  size_t end() const { return end_; }
  bool is_mid_line() const { return mid_line_; }
  // Of the current record, in order; without lines and columns.
  const std::vector<Finding>& findings() const { return findings_; }
  // Where each of the current record's fields ends, as far as they have names.
  void find_field_ends(std::vector<size_t>& ends) const;

 private:
  bool next_record(const Table& table);
  bool next_line(size_t from);
  void judge(const CsvRecord& record, const Table& table);
  void judge_spaces(const CsvRecord& record);
  void end_at(size_t line_end, size_t end);
  void add(Kind kind, size_t at, size_t size, size_t fields = 0);
  size_t offset_of(const char* at) const { return at - piece_.text.data(); }

  const Subject& subject_;
  const Piece& piece_;
  Tally& tally_;
  Arena& arena_;
  ArenaList<Field> fields_;
  std::optional<Arena::Scope> unescaped_;
  std::vector<Finding> findings_;
  size_t begin_ = 0;
  size_t end_ = 0;
  bool mid_line_;
};

// Also after a byte-order mark, as joining files leaves one there.
inline bool repeats_header(std::string_view record, const Table& table) {
  return record.ends_with(table.header) &&
         (record.size() == table.header.size() ||
          record.substr(0, record.size() - table.header.size()) == kUtf8Mark);
}

}  // namespace wring::inspect
