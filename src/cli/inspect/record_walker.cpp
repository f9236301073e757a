#include "cli/inspect/record_walker.h"

#include <algorithm>

#include "format/line_ends.h"

namespace wring::inspect {
namespace {

using Parsed = CsvRecord::Kind;

constexpr size_t kLongestLine = kMiB;

bool is_control(char byte) { return static_cast<uint8_t>(byte) < ' ' && byte != '\t'; }

}  // namespace

RecordWalker::RecordWalker(const Subject& subject, const Piece& piece, Tally& tally, Arena& arena)
    : subject_(subject),
      piece_(piece),
      tally_(tally),
      arena_(arena),
      fields_(arena, subject.table ? subject.table->layout.names.size() : 0),
      mid_line_(piece.starts_mid_line) {}

bool RecordWalker::next() {
  begin_ = end_;
  findings_.clear();
  fields_.truncate(0);
  if (begin_ == piece_.text.size()) return false;
  if (!subject_.table || mid_line_ || piece_.offset + begin_ < subject_.table->header_offset)
    return next_line(begin_);
  return next_record(*subject_.table);
}

bool RecordWalker::next_line(size_t from) {
  const std::string_view reach = piece_.text.substr(0, from + kLongestLine);
  const char* const line_end = find_line_end(reach.begin() + from, reach.end());
  if (line_end < reach.end()) {
    end_at(offset_of(line_end), offset_of(line_end) + line_end_size(line_end, piece_.text.end()));
    ++tally_.lines;
    mid_line_ = false;
    return true;
  }
  const bool is_last = piece_.at_end && reach.size() == piece_.text.size();
  if (!is_last && reach.size() < from + kLongestLine && from == begin_) return false;
  end_ = reach.size() - (is_last ? 0 : unfinished_tail(reach));
  mid_line_ = true;
  return true;
}

bool RecordWalker::next_record(const Table& table) {
  const std::string_view rest = piece_.text.substr(begin_);
  const bool is_header = piece_.offset + begin_ == table.header_offset;
  const bool is_capped = rest.size() > kLongestRecord;
  const std::string_view text = is_capped ? without_open_line_end(rest.substr(0, kLongestRecord)) : rest;
  const bool at_end = piece_.at_end && !piece_.cut_short && !is_capped;
  unescaped_.emplace(arena_);
  const CsvRecord record =
      parse_csv_record(text, at_end, table.layout.dialect, table.layout.names.size(), fields_, arena_);
  const bool is_stray = record.kind == Parsed::stray_quote;
  const bool is_open = is_stray || record.kind == Parsed::open_quote;
  if (record.kind == Parsed::incomplete || is_open) {
    if (!is_stray && !is_capped && !piece_.at_end) return false;
    // What follows an unclosed quote is most likely records again, from the next line on.
    const size_t trouble = is_open ? offset_of(record.trouble) : begin_;
    if (is_stray || is_capped || at_end) {
      add(is_capped && !is_stray ? Kind::oversize : Kind::quote, trouble, is_open ? 1 : 0);
      findings_.back().opens_quote = is_open;
      ++tally_.records;
      ++tally_.unscrubbable;
      tally_.has_open_quote |= is_open;
    }
    tally_.lines += count_line_ends(piece_.text.substr(begin_, trouble - begin_));
    return next_line(trouble);
  }
  if (!is_header) judge(record, table);
  end_at(begin_ + record.text.size(), begin_ + record.size);
  tally_.lines += record.lines;
  return true;
}

void RecordWalker::judge(const CsvRecord& record, const Table& table) {
  const size_t width = table.layout.names.size();
  if (record.kind == Parsed::blank && (width > 1 || record.fields > 1)) {
    ++tally_.blank;
    return;
  }
  ++tally_.records;
  if (repeats_header(record.text, table)) {
    add(Kind::header, begin_, 0);
  } else if (record.kind == Parsed::text_after_quote) {
    add(Kind::quote, offset_of(record.trouble) - 1, 1);
    tally_.needs_trim |= *record.trouble == ' ';
    ++tally_.unscrubbable;
  } else if (record.fields != width) {
    add(Kind::ragged, begin_, 0, record.fields);
    if (!std::all_of(record.text.begin(), record.text.end(), is_control)) ++tally_.unscrubbable;
  } else {
    judge_spaces(record);
  }
}

void RecordWalker::judge_spaces(const CsvRecord& record) {
  for (const Field& field : fields_.items()) {
    // A field with doubled quotes is a copy, outside the record.
    const bool is_copy =
        std::less()(field.data, record.text.begin()) || std::less()(record.text.end(), field.data);
    if (is_copy || (field.data > record.text.begin() && field.data[-1] == '"')) {
      tally_.has_quoted_field = true;
      continue;
    }
    const std::string_view value = field.view();
    const size_t leading = std::min(value.find_first_not_of(' '), value.size());
    if (leading > 0) {
      add(Kind::space, offset_of(field.data), leading);
    } else if (value.ends_with(' ')) {
      const size_t kept = value.find_last_not_of(' ') + 1;
      add(Kind::space, offset_of(field.data) + kept, value.size() - kept);
    }
  }
}

void RecordWalker::end_at(size_t line_end, size_t end) {
  end_ = end;
  if (line_end == end) return;
  const LineEnd style = line_end_of(piece_.text.data() + line_end, end - line_end);
  ++tally_.line_ends[static_cast<size_t>(style)];
  if (subject_.usual_line_end.value_or(style) != style) add(Kind::eol, line_end, end - line_end);
}

void RecordWalker::add(Kind kind, size_t at, size_t size, size_t fields) {
  ++tally_[kind];
  findings_.push_back({kind, at, size, fields});
}

void RecordWalker::find_field_ends(std::vector<size_t>& ends) const {
  ends.clear();
  if (!subject_.table) return;
  const CsvDialect& dialect = subject_.table->layout.dialect;
  const std::string_view text = piece_.text.substr(0, end_);
  size_t at = begin_;
  for (const Field& field : fields_.items()) {
    const bool skips_spaces = at > begin_ && dialect.spaces != CsvDialect::Spaces::none;
    if (skips_spaces) at = std::min(text.find_first_not_of(' ', at), text.size());
    if (text.substr(at).starts_with('"')) at += field.size + std::ranges::count(field.view(), '"') + 2;
    at = std::min(text.find(dialect.delimiter, at), text.size());
    ends.push_back(at);
    if (at++ == text.size()) break;
  }
}

}  // namespace wring::inspect
