#include "format/csv_parser.h"

#include <algorithm>

#include "format/find_byte.h"
#include "format/line_ends.h"

namespace wring {
namespace {

using Kind = CsvRecord::Kind;
using Spaces = CsvDialect::Spaces;

class RecordParser {
 public:
  RecordParser(std::string_view text, const CsvDialect& dialect, Arena& arena)
      : begin_(text.begin()),
        at_(text.begin()),
        end_(text.end()),
        delimiter_(dialect.delimiter),
        spaces_(dialect.spaces),
        quote_(dialect.quote),
        escape_(dialect.escape),
        arena_(arena) {}

  CsvRecord comment(bool at_end) {
    at_ = find_line_end(at_, end_);
    record_.kind = Kind::comment;
    return finish(at_end);
  }

  CsvRecord parse(bool at_end, size_t most_fields, ArenaList<Field>& fields) {
    size_t count = 0;
    size_t content = 0;
    for (;; ++at_) {
      if (spaces_ != Spaces::none) skip_leading_spaces(count == 0);
      const bool is_quoted = at_ < end_ && quote_ == *at_;
      const std::string_view value = is_quoted ? quoted(count, most_fields) : bare();
      content |= value.size() | (is_quoted ? 1 : 0);
      if (count++ < most_fields) fields.push_back(Field(value));
      if (at_ == end_ || *at_ != delimiter_) break;
    }
    record_.fields = count;
    if (record_.kind == Kind::stray_quote) {
      record_.text = {begin_, at_};
      return cut_at_stray_quote(record_, end_);
    }
    const auto is_space = [this](char byte) { return is_padding(byte); };
    if (content == 0 || (count == 1 && std::all_of(begin_, at_, is_space))) record_.kind = Kind::blank;
    return finish(at_end);
  }

 private:
  bool is_padding(char byte) const { return (byte == ' ' || byte == '\t') && byte != delimiter_; }

  const char* after_padding(const char* at) const {
    while (at < end_ && is_padding(*at)) ++at;
    return at;
  }

  void skip_leading_spaces(bool first) {
    if (first && spaces_ != Spaces::all) return;
    const char* const after = after_padding(at_);
    const bool takes_all = spaces_ != Spaces::one_after || (after < end_ && quote_ == *after);
    at_ = takes_all ? after : std::min(after, at_ + 1);
  }

  std::string_view bare() {
    const char* const begin = at_;
    const char* kept = begin;  // Trimming stops at an escaped byte.
    if (!escape_) {
      at_ = find_byte(at_, end_, delimiter_, '\n', '\r');
    } else {
      while ((at_ = find_byte(at_, end_, delimiter_, '\n', '\r', *escape_)) < end_ && *at_ == *escape_) {
        kept = at_ = after_escape(at_);
        if (ends_line(at_[-1])) ++record_.lines;
      }
    }
    const char* end = at_;
    while (spaces_ == Spaces::all && end > kept && is_padding(end[-1])) --end;
    return kept == begin ? std::string_view(begin, end) : unescape({begin, end}, false);
  }

  const char* after_escape(const char* at) const {
    if (end_ - at < 2) return end_;
    return at + 1 + (ends_line(at[1]) ? line_end_size(at + 1, end_) : 1);
  }

  std::string_view quoted(size_t index, size_t width) {
    const char quote = *quote_;
    const char* const begin = ++at_;
    bool is_plain = true;
    for (;;) {
      at_ = escape_ ? find_byte(at_, end_, quote, '\n', '\r', *escape_)
                    : find_byte(at_, end_, quote, '\n', '\r');
      // A quote that stays open to the end needs none of its lines counted.
      if (record_.lines == 0 && at_ < end_ && ends_line(*at_) &&
          std::memchr(at_, quote, end_ - at_) == nullptr)
        at_ = end_;
      if (at_ == end_) {
        report(Kind::open_quote, begin - 1, index);
        return {begin, end_};
      }
      if (ends_line(*at_)) {
        if (*at_ == '\r' || at_[-1] != '\r') ++record_.lines;
        ++at_;
        continue;
      }
      const bool has_next = at_ + 1 < end_;
      if (*at_ == quote && !(has_next && at_[1] == quote)) break;
      is_plain = false;
      at_ += has_next && !ends_line(at_[1]) ? 2 : 1;
    }
    const std::string_view inside(begin, at_++);
    if (spaces_ == Spaces::all) at_ = after_padding(at_);
    if (at_ < end_ && *at_ != delimiter_ && !ends_line(*at_)) {
      if (is_stray(inside, width)) {
        report(Kind::stray_quote, begin - 1, index);
        return inside;
      }
      if (record_.kind == Kind::data) report(Kind::text_after_quote, at_, index);
      bare();
    }
    return is_plain ? inside : unescape(inside, true);
  }

  // For quotes with text after them: whether the first has swallowed other records. It has if the second,
  // on a later line, opens a field there, or if the first whole line between them is shaped like a record.
  [[gnu::noinline]] bool is_stray(std::string_view inside, size_t width) const {
    const size_t line_end = inside.find_first_of("\r\n");
    if (line_end == std::string_view::npos) return false;
    const char before = inside[inside.find_last_not_of(*quote_)];
    if (before == delimiter_ || ends_line(before)) return true;
    const size_t next = inside.find_first_not_of("\r\n", line_end);
    const size_t next_end = inside.find_first_of("\r\n", next);
    if (next_end == std::string_view::npos || width < 2) return false;
    return static_cast<size_t>(std::ranges::count(inside.substr(next, next_end - next), delimiter_)) ==
           width - 1;
  }

  // An escape before anything but structure stays, so that \N and C:\temp survive.
  std::string_view unescape(std::string_view text, bool is_quoted) {
    char* const begin = arena_.array<char>(text.size());
    char* end = begin;
    for (size_t i = 0; i < text.size(); ++i) {
      if (i + 1 < text.size()) {
        const char next = text[i + 1];
        const bool is_structure = escape_ == next || quote_ == next || next == delimiter_ || ends_line(next);
        if (escape_ == text[i] ? is_structure : is_quoted && quote_ == text[i]) ++i;
      }
      *end++ = text[i];
    }
    return {begin, end};
  }

  void report(Kind kind, const char* where, size_t field) {
    record_.kind = kind;
    record_.trouble = where;
    record_.trouble_field = field;
  }

  CsvRecord finish(bool at_end) {
    record_.text = {begin_, at_};
    record_.size = record_.text.size();
    if (at_ < end_) {
      record_.size += line_end_size(at_, end_);
      ++record_.lines;
    } else if (!at_end && record_.kind != Kind::open_quote) {
      record_.kind = Kind::incomplete;
    }
    return record_;
  }

  const char* const begin_;
  const char* at_;
  const char* const end_;
  const char delimiter_;
  const Spaces spaces_;
  const std::optional<char> quote_;
  const std::optional<char> escape_;
  Arena& arena_;
  CsvRecord record_;
};

}  // namespace

[[gnu::flatten]] CsvRecord parse_csv_record(std::string_view padded, bool at_end, const CsvDialect& dialect,
                                            size_t most_fields, ArenaList<Field>& fields, Arena& arena) {
  RecordParser parser(padded, dialect, arena);
  if (!dialect.comment.empty() && padded.starts_with(dialect.comment)) return parser.comment(at_end);
  return parser.parse(at_end, most_fields, fields);
}

CsvRecord cut_at_stray_quote(CsvRecord record, const char* end) {
  const char* const line_end = find_line_end(record.trouble, end);
  record.kind = Kind::stray_quote;
  record.text = {record.text.begin(), line_end};
  record.size = record.text.size() + (line_end < end ? line_end_size(line_end, end) : 0);
  record.lines = count_line_ends({record.text.data(), record.size});
  return record;
}

}  // namespace wring
