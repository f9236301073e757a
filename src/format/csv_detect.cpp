// Detection finds the first row that starts a table (two filled cells, borne out by the row below), which
// gives the separator and the width. The lines above that row are then judged against it.
#include "format/csv_detect.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/budget.h"
#include "base/error.h"
#include "base/message.h"
#include "format/csv_sample.h"

namespace wring {
namespace {

using Kind = CsvRecord::Kind;
using Spaces = CsvDialect::Spaces;

bool reads_as_remark(std::string_view line) { return line.starts_with("# ") || line.starts_with("##"); }

class Detector {
 public:
  Detector(Lookahead& bytes, const std::string& name, const CsvOptions& options)
      : name_(name), options_(options), stream_(bytes), sample_(stream_, options, name) {
    layout_.dialect = options.dialect;
  }

  CsvLayout run() {
    stream_.pass_byte_order_mark();
    const bool declared = pass_declaration();
    if (options_.skip.value_or(0) > stream_.lines_passed())
      stream_.pass_lines(*options_.skip - stream_.lines_passed());
    if (!declared && stream_.lines_passed() > 0) pass_declaration();
    const uint64_t lines_asked = stream_.lines_passed();
    if (options_.header) pass_empty_rows();

    const std::optional<CsvRow> head = options_.skip && options_.header ? sample_.best_row(0) : find_table();
    if (head) {
      layout_.dialect.delimiter = head->delimiter;
      if (!options_.skip) pass_lines_above(*head);
    }
    layout_.lines_skipped = stream_.lines_passed() - lines_asked;
    if (head) read_table_start();
    if (layout_.names.empty()) layout_.names = options_.names;
    layout_.bytes = stream_.bytes_passed();
    layout_.lines = stream_.lines_passed();
    return std::move(layout_);
  }

 private:
  std::string where(uint64_t lines_on = 0) const {
    return fmt::format("{}:{}", printable(name_), stream_.lines_passed() + lines_on + 1);
  }

  // Excel's sep=; line, perhaps quoted, or padded by having been saved again.
  bool pass_declaration() {
    auto [text, next] = sample_.line(0);
    if (text.starts_with('"')) text.remove_prefix(1);
    if (text.size() < 5 || !(text.starts_with("sep=") || text.starts_with("SEP="))) return false;
    const char delimiter = text[4];
    if (std::isalnum(static_cast<unsigned char>(delimiter)) != 0 || delimiter == '"') return false;
    if (text.find_first_not_of(std::string{delimiter, '"', ' '}, 5) != std::string_view::npos) return false;
    sample_.fix_delimiter(options_.delimiter.value_or(delimiter));
    stream_.pass(next, 1);
    return true;
  }

  void pass_empty_rows() {
    const std::string& comment = options_.dialect.comment;
    const std::string filler = options_.delimiter ? std::string{' ', '\t', *options_.delimiter} : " \t,;|";
    for (;;) {
      const auto [text, next] = sample_.line(0);
      const bool is_empty = text.find_first_not_of(filler) == std::string_view::npos;
      if (next == 0 || !(is_empty || (!comment.empty() && text.starts_with(comment)))) return;
      if (text.size() >= CsvSample::kSize) return;
      stream_.pass(next, 1);
    }
  }

  bool starts_table(const CsvRow& row, bool is_first) {
    const std::optional<CsvRow> next = sample_.next_filled(row);
    return !next || next->width > 1 || (is_first && !sample_.any_splits(next->begin));
  }

  // A header such as #id,name, over records that start with # too.
  bool heads_hash_records(std::string_view line) {
    if (reads_as_remark(line)) return false;
    const std::optional<CsvRow> row = sample_.best_row(0);
    if (!row || row->filled < 2) return false;
    const std::optional<CsvRow> next = sample_.next_filled(*row);
    return next && next->width == row->width;
  }

  // With no table of several columns in sight, the first row that is no remark.
  std::optional<CsvRow> find_table() {
    constexpr size_t kMostRows = 1000;
    std::optional<CsvRow> first;
    size_t titles = 0;
    // A few single words are a column, whose records must not wait for more. Titles start with a capital.
    const std::string_view top = sample_.line(0).text;
    const size_t most_words = !top.empty() && std::isupper(static_cast<unsigned char>(top[0])) != 0 ? 4 : 2;
    bool like_words = true;
    for (size_t at = 0, rows = 0; rows < kMostRows && titles < (like_words ? most_words : kMostTitles);) {
      const auto [line, next] = sample_.line(at);
      if (line.starts_with('#') && (titles == 0 || reads_as_remark(line)) &&
          !(at == 0 && heads_hash_records(line))) {
        at = next;
        continue;
      }
      const std::optional<CsvRow> row = sample_.best_row(at);
      if (!row) break;
      if (row->filled > 1 && starts_table(*row, !first)) return row;
      if (!row->bare && !first) first = row;
      if (row->filled > 0) {
        ++titles;
        like_words = like_words && row->width == 1 && !row->has_space;
      }
      at = row->end;
      ++rows;
    }
    return first ? first : sample_.best_row(0);
  }

  [[noreturn]] void refuse(size_t offset, uint64_t lines_on, uint64_t lines_to_table) {
    // A header of one column needs a separator that does not split the rows below.
    const char* const other = layout_.dialect.delimiter == ';' ? " delimiter=\",\"" : " delimiter=\";\"";
    const char* const delimiter = sample_.any_splits(offset) ? "" : other;
    throw DoubtfulHeader(
        stream_.lines_passed() + lines_to_table,
        "{}: cannot tell whether {} is the header or a title above it; say skip={} to start below it, "
        "or skip={}{} if it is the header",
        where(lines_on), show(sample_.line(offset).text), stream_.lines_passed() + lines_to_table,
        stream_.lines_passed() + lines_on, delimiter);
  }

  // Whether `row` is more likely a sentence with a comma in it than the header of `below`.
  static bool reads_as_sentence(const CsvRow& row, const CsvRow& below) {
    return !below.has_number &&
           (row.width == 1 || (row.spacing != Spaces::none && below.spacing == Spaces::none));
  }

  // Whether `row` looks like the upper of two header rows: a few words, above names, above numbers.
  bool names_groups(const CsvRow& row, const CsvRow& below) {
    if (row.filled + 2 > row.width || 3 * row.filled > 2 * row.width || row.has_number) return false;
    if (below.filled < row.width || below.has_number) return false;
    const std::optional<CsvRow> third = sample_.next_filled(below);
    return third && third->has_number;
  }

  void pass_lines_above(const CsvRow& head) {
    size_t at = 0;
    uint64_t lines = 0;
    std::optional<std::pair<size_t, uint64_t>> loose_title;  // One that no empty row has followed yet.
    while (at < head.begin) {
      const auto [line, next] = sample_.line(at);
      const bool is_hash = line.starts_with('#');
      const bool is_remark = reads_as_remark(line);
      const CsvRow row = sample_.row(at, head.delimiter).value_or(head);
      const bool is_shaped = row.width == head.width && !row.broken && row.end == next;
      if (is_hash &&
          (!is_shaped || (is_remark && next < head.begin && sample_.line(next).text.starts_with('#')))) {
        at = next;
        ++lines;
        continue;
      }
      if (!options_.header) break;
      if (row.filled > 1 || (is_hash && head.width == 1)) {
        if (is_remark && reads_as_sentence(row, head)) refuse(at, lines, lines + 1);
        break;
      }
      // A lone "" is how a one-column file spells a missing value, so it sets no title off.
      if (row.filled == 0 && row.width > 0 && line != "\"\"") loose_title.reset();
      if (row.filled == 1 && !loose_title) loose_title.emplace(at, lines);
      at = row.end;
      lines += row.lines;
    }
    if (loose_title) refuse(loose_title->first, loose_title->second, lines);
    if (at == head.begin && options_.header && head.width > 1) {
      const std::optional<CsvRow> below = sample_.next_filled(head);
      if (below && below->begin > head.end && reads_as_sentence(head, *below)) refuse(at, lines, lines + 1);
      if (below && names_groups(head, *below)) refuse(at, lines, lines + head.lines);
    }
    stream_.pass(at, lines);
  }

  void read_table_start() {
    const char delimiter = layout_.dialect.delimiter;
    std::optional<CsvRow> first = sample_.row(0, delimiter);
    if (!first) return;
    if (first->bare) first = sample_.next_filled(*first).value_or(*first);
    if (layout_.dialect.spaces == Spaces::none && first->spacing != Spaces::none) {
      const std::optional<CsvRow> second = sample_.next_filled(*first);
      if (!second || !second->lacks_a_space) {
        layout_.dialect.spaces = std::max(first->spacing, second.value_or(*first).spacing);
      }
    }
    std::vector<std::string> names =
        options_.header ? pass_header() : std::vector<std::string>(check_width(first->width));
    if (options_.header && !options_.names.empty() && names.size() != options_.names.size()) {
      throw Error("{}: the header has {}, but names= gives {}", printable(name_),
                  plural(names.size(), "column"), options_.names.size());
    }
    layout_.names = options_.names.empty() ? unique_names(std::move(names)) : options_.names;
    if (options_.seeks_decimal_mark.value_or(delimiter == ';')) find_decimal_mark();
  }

  size_t check_width(size_t width) const {
    if (width <= kMaxColumns) return std::max<size_t>(width, 1);
    throw Error("{}: {} columns are over the limit of 100,000; check delimiter= and the line ends", where(),
                width);
  }

  std::vector<std::string> pass_header() {
    const size_t most = std::min(kMaxRecordSize, Reservation::limit());
    CsvDialect dialect = layout_.dialect;
    dialect.spaces = Spaces::all;
    for (;; stream_.more()) {
      const std::string_view text = stream_.text(most);
      const bool at_end = stream_.is_whole(most) && text.size() < most;
      Arena arena;
      ArenaList<Field> cells(arena);
      const CsvRecord record = parse_csv_record(text, at_end, dialect, kMaxColumns, cells, arena);
      check_width(record.fields);
      if (record.text.find('\0') != std::string_view::npos) {
        throw Error(
            "{}: the header {} holds NUL bytes; give encoding= (such as \"utf-16le\"), format= or "
            "scrub=\"bad\"",
            where(), show(record.text));
      }
      const bool is_open = record.kind == Kind::open_quote;
      if (!at_end && (is_open || record.kind == Kind::incomplete)) {
        if (text.size() < most) continue;
        throw Error("{}: the header{} is longer than {}", where(),
                    is_open ? ", in which a quote is open," : "",
                    most == kMaxRecordSize ? "the limit of 256M" : "--memory allows");
      }
      if (record.trouble != nullptr) {
        throw Error(
            "{}: the header {} has {}; quote=none reads quotes as data, and skip= passes over a title",
            where(), show(record.text),
            record.kind == Kind::text_after_quote ? "text after a closing quote"
                                                  : "a quote that never closes");
      }
      std::vector<std::string> names;
      for (const Field& cell : cells.items()) {
        std::string_view name = cell.view();
        name.remove_prefix(std::min(name.find_first_not_of(" \t"), name.size()));
        names.emplace_back(name.substr(0, name.find_last_not_of(" \t") + 1));
      }
      stream_.pass(record.size, record.lines);
      return names;
    }
  }

  void find_decimal_mark() {
    constexpr int kMostRecords = 1000;
    size_t at = 0;
    for (int i = 0; i < kMostRecords; ++i) {
      const std::optional<CsvRow> row = sample_.row(at, layout_.dialect.delimiter);
      if (!row) return;
      at = row->end;
      layout_.has_doubtful_mark = layout_.has_doubtful_mark || row->has_doubtful_mark;
      if (row->broken || row->shows_comma == row->shows_point) continue;
      layout_.has_doubtful_mark = false;
      layout_.decimal_mark = row->shows_comma ? ',' : '.';
      return;
    }
  }

  const std::string& name_;
  const CsvOptions& options_;
  StreamStart stream_;
  CsvSample sample_;
  CsvLayout layout_;
};

size_t pass_digits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  text.remove_prefix(count);
  return count;
}

}  // namespace

CsvLayout detect_csv(Lookahead& bytes, const std::string& name, const CsvOptions& options) {
  return Detector(bytes, name, options).run();
}

std::vector<std::string> unique_names(std::vector<std::string> names) {
  std::unordered_set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string, size_t> last_suffix;
  for (size_t i = 0; i < names.size(); ++i) {
    const bool is_empty = names[i].empty();
    if (is_empty) names[i] = fmt::format("column{}", i + 1);
    if (is_empty ? taken.insert(names[i]).second : last_suffix.try_emplace(names[i], 1).second) continue;
    const std::string stem = names[i];
    size_t suffix = is_empty ? 1 : last_suffix[stem];
    do {
      names[i] = fmt::format("{}_{}", stem, ++suffix);
    } while (!taken.insert(names[i]).second);
    if (!is_empty) last_suffix[stem] = suffix;
  }
  return names;
}

std::optional<char> shown_decimal_mark(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const bool leading_zero = text.starts_with('0');
  const size_t whole = pass_digits(text);
  const bool could_be_grouped = whole >= 1 && whole <= 3 && !leading_zero;
  if (text.empty() || (text[0] != ',' && text[0] != '.')) return std::nullopt;
  const char first_mark = text[0];
  char mark = 0;
  size_t places = 3;
  size_t marks = 0;
  for (; !text.empty() && (text[0] == ',' || text[0] == '.'); ++marks) {
    if (marks > 0 && (places != 3 || mark != first_mark || !could_be_grouped)) return std::nullopt;
    mark = text[0];
    text.remove_prefix(1);
    places = pass_digits(text);
  }
  const bool has_exponent = text.starts_with('e') || text.starts_with('E');
  if (has_exponent) {
    text.remove_prefix(text.size() > 1 && (text[1] == '-' || text[1] == '+') ? 2 : 1);
    if (pass_digits(text) == 0) return std::nullopt;
  }
  if (!text.empty() || places == 0) return std::nullopt;
  const bool in_doubt = marks > 1 ? mark == first_mark : could_be_grouped && places == 3 && !has_exponent;
  return in_doubt ? std::nullopt : std::optional(mark);
}

}  // namespace wring
