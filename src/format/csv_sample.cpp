#include "format/csv_sample.h"

#include <algorithm>

#include "base/error.h"
#include "base/message.h"
#include "data/character.h"
#include "data/money.h"
#include "data/spelling.h"

namespace wring {
namespace {

using Kind = CsvRecord::Kind;
using Spaces = CsvDialect::Spaces;

void describe_cells(std::span<const Field> cells, CsvRow& row) {
  for (const Field& cell : cells) {
    if (cell.missing()) continue;
    ++row.filled;
    Spelling spelling;
    const std::optional<char> mark = shown_decimal_mark(cell.view());
    row.has_number = row.has_number || mark || scan_number(cell, '.', spelling);
    row.shows_comma = row.shows_comma || mark == ',';
    row.shows_point = row.shows_point || mark == '.';
    row.has_doubtful_mark = row.has_doubtful_mark || (!mark && depends_on_decimal_mark(cell.view()));
  }
}

// `text` is padded.
void describe_separators(std::string_view text, std::optional<char> quote, CsvRow& row) {
  bool quoted = false;

  size_t most_spaces = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote == text[i] &&
        (quoted || i == 0 || text[i - 1] == row.delimiter || text[i - 1] == ' ' || quote == text[i - 1])) {
      quoted = !quoted;
    }
    if (quoted || i + 1 == text.size()) continue;
    const char next = text[i + 1];
    if (text[i] == ',' && next != ' ' && !(i > 0 && is_digit(text[i - 1]) && is_digit(next))) {
      row.commas_are_text = false;
    }
    if (text[i] != row.delimiter || next == row.delimiter || quote == next) continue;
    const size_t spaces = std::min(text.find_first_not_of(' ', i + 1), text.size()) - i - 1;
    row.lacks_a_space = row.lacks_a_space || spaces == 0;
    most_spaces = std::max(most_spaces, spaces);
  }
  row.has_space = text.find_first_of(" :") != std::string_view::npos;
  if (!row.lacks_a_space && most_spaces > 0)
    row.spacing = most_spaces == 1 ? Spaces::one_after : Spaces::all_after;
}

}  // namespace

CsvSample::CsvSample(StreamStart& stream, const CsvOptions& options, const std::string& name)
    : stream_(stream), name_(name), dialect_(options.dialect), usual_(options.dialect.delimiter) {
  dialect_.spaces = Spaces::all;
  std::erase_if(candidates_, [&](char byte) { return dialect_.quote == byte || dialect_.escape == byte; });
  if (options.delimiter) fix_delimiter(*options.delimiter);
}

std::optional<CsvRow> CsvSample::row(size_t offset, char delimiter) {
  dialect_.delimiter = delimiter;
  for (;; stream_.more()) {
    const std::string_view text = stream_.text(kSize);
    const bool whole = stream_.is_whole(kSize);
    if (text.size() <= offset) {
      if (whole) return std::nullopt;
      continue;
    }
    arena_.clear();
    ArenaList<Field> cells(arena_);
    const CsvRecord record =
        parse_csv_record(text.substr(offset), whole, dialect_, kMaxColumns, cells, arena_);
    if (!whole && (record.kind == Kind::incomplete || record.kind == Kind::open_quote)) continue;
    CsvRow result{offset, offset + record.size, record.lines, delimiter, record.fields};
    result.broken = record.trouble != nullptr;
    result.bare = record.kind == Kind::blank || record.kind == Kind::comment;
    describe_cells(cells.items(), result);
    describe_separators(record.text, dialect_.quote, result);
    return result;
  }
}

std::optional<CsvRow> CsvSample::next_filled(const CsvRow& above) {
  std::optional<CsvRow> next = row(above.end, above.delimiter);
  while (next && next->bare) next = row(next->end, above.delimiter);
  return next;
}

std::vector<CsvRow> CsvSample::splittings(size_t offset) {
  // A quoted first cell may hold line ends; otherwise a separator shows on the first line or not at all.
  const std::string first_line(line(offset).text);
  const bool has_quote = dialect_.quote && first_line.find(*dialect_.quote) != std::string::npos;
  std::vector<CsvRow> rows;
  for (const char delimiter : candidates_) {
    if (!has_quote && first_line.find(delimiter) == std::string::npos) continue;
    if (const auto found = row(offset, delimiter); found && found->width > 1) rows.push_back(*found);
  }
  if (std::ranges::any_of(rows, &CsvRow::splits))
    std::erase_if(rows, [](const CsvRow& one) { return one.broken; });
  return rows;
}

bool CsvSample::starts_even_rows(size_t offset) {
  return std::ranges::any_of(splittings(offset), [&](const CsvRow& one) {
    if (one.delimiter == usual_ || !one.splits() || one.filled < 2) return false;
    if (one.delimiter == ',' && one.commas_are_text) return false;
    const std::optional<CsvRow> next = next_filled(one);
    return next && next->splits() && next->width == one.width;
  });
}

std::optional<CsvRow> CsvSample::best_row(size_t offset) {
  constexpr int kRowsCompared = 20;
  std::vector<CsvRow> rows = splittings(offset);
  if (rows.empty()) return row(offset, usual_);
  std::vector<CsvRow> latest = rows;
  bool commas_are_text = rows[0].commas_are_text;
  for (int i = 0; i < kRowsCompared && rows.size() > 1; ++i) {
    std::vector<CsvRow> agreeing;
    std::vector<CsvRow> their_latest;
    for (size_t j = 0; j < rows.size(); ++j) {
      const std::optional<CsvRow> next = next_filled(latest[j]);
      if (!next) continue;
      latest[j] = *next;
      if (!next->splits() || next->width != rows[j].width) continue;
      commas_are_text = commas_are_text && next->commas_are_text;
      agreeing.push_back(rows[j]);
      their_latest.push_back(*next);
    }
    if (agreeing.empty()) continue;
    rows = std::move(agreeing);
    latest = std::move(their_latest);
  }
  return rows.size() == 1 ? rows[0] : break_tie(rows, commas_are_text);
}

CsvRow CsvSample::break_tie(const std::vector<CsvRow>& rows, bool commas_are_text) const {
  const auto rank = [&](const CsvRow& one) {
    const bool is_favoured = one.delimiter == '\t' || (one.delimiter == usual_ && usual_ != ',');
    return std::tuple(is_favoured, one.delimiter != ',' || !commas_are_text, one.width);
  };
  const CsvRow best = *std::ranges::max_element(rows, {}, rank);
  for (const CsvRow& other : rows) {
    if (other.delimiter == best.delimiter || rank(other) != rank(best)) continue;
    throw Error("{}:{}: the separator could be {} or {}; say which with delimiter=", printable(name_),
                stream_.lines_passed() + count_line_ends(stream_.text(kSize).substr(0, best.begin)) + 1,
                show({&best.delimiter, 1}), show({&other.delimiter, 1}));
  }
  return best;
}

}  // namespace wring
