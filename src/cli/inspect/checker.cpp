#include "cli/inspect/checker.h"

#include <algorithm>

#include "cli/inspect/field_edges.h"
#include "filters/mojibake.h"
#include "format/csv_index.h"
#include "format/line_ends.h"

namespace wring::inspect {
namespace {

constexpr size_t kClassKinds = static_cast<size_t>(Kind::mojibake);

// Calls `visit` with each member's offset. Slices bound the memory for offsets, however long the text.
template <class Visit>
void for_each_member(const CharMatcher& matcher, std::string_view text, Arena& arena, const Visit& visit) {
  constexpr size_t kSlice = 16 * kKiB;
  const Arena::Scope scope(arena);
  auto* found = arena.array<uint32_t>(std::min(text.size(), kSlice));
  for (size_t start = 0; start < text.size();) {
    std::string_view slice = text.substr(start, kSlice);
    if (start + slice.size() < text.size()) slice.remove_suffix(unfinished_tail(slice));
    const size_t count = matcher.find_all(slice, found);
    for (size_t i = 0; i < count; ++i) visit(start + found[i]);
    start += slice.size();
  }
}

}  // namespace

Checker::Checker(const Subject& subject)
    : subject_(subject),
      suspects_(CharSet("bad,nbsp," + std::string(kMojibakeStarts))),
      multibyte_(CharSet("U+80-U+10FFFF")) {
  for (size_t kind = 0; kind < kClassKinds; ++kind) by_kind_.emplace_back(CharSet(kKinds[kind].name));
  by_kind_.emplace_back(CharSet(kMojibakeStarts));
}

Survey Checker::survey(const Piece& piece, Arena& arena) const {
  const Arena::Scope scope(arena);
  Survey result;
  const bool is_regular = subject_.table && survey_regular(piece, *subject_.table, result, arena);
  if (!is_regular) {
    result = {};
    RecordWalker walker(subject_, piece, result.tally, arena);
    while (walker.next()) {
    }
    result.consumed = walker.end();
    result.ends_mid_line = walker.is_mid_line();
  }
  const std::string_view text = piece.text.substr(0, result.consumed);
  count_characters(text, result.tally, arena);
  if (!is_regular || result.tally[Kind::invalid] > 0) result.tally.multibyte = multibyte_.count(text);
  return result;
}

// The SIMD path, for a piece of whole records whose structure has nothing to report.
bool Checker::survey_regular(const Piece& piece, const Table& table, Survey& survey, Arena& arena) const {
  constexpr size_t kLargestIndexed = 2 * kMiB;
  const CsvDialect& dialect = table.layout.dialect;
  if (!settings().simd || dialect.spaces != CsvDialect::Spaces::none || piece.starts_mid_line ||
      piece.offset < table.layout.bytes || piece.text.size() > kLargestIndexed) {
    return false;
  }
  const size_t width = table.layout.names.size();
  const std::optional<CsvIndex> index =
      index_csv(piece.text, {dialect.delimiter, dialect.quote, width}, arena);
  if (!index || index->consumed != piece.text.size()) return false;

  const LineEnd usual = subject_.usual_line_end.value_or(LineEnd::lf);
  const char* const text = piece.text.data();
  size_t start = 0;
  for (size_t record = 1; record <= index->records; ++record) {
    const size_t end = index->ends[record * width - 1];
    const size_t size = line_end_size(text + end, piece.text.end());
    if (line_end_of(text + end, size) != usual) return false;
    // Comparing the last byte first keeps this off the profile, whatever the records' lengths.
    if (end > start && text[end - 1] == table.header.back() &&
        repeats_header({text + start, text + end}, table))
      return false;
    start = end + size;
  }
  const FieldEdges edges = scan_field_edges(piece.text, dialect.delimiter, dialect.quote.value_or('"'));
  survey.consumed = index->consumed;
  survey.tally.line_ends[static_cast<size_t>(usual)] = survey.tally.records = index->records;
  survey.tally.lines = index->lines;
  survey.tally.multibyte = edges.lead_bytes;
  survey.tally.has_quoted_field = index->has_quotes;
  return !edges.has_spaces;
}

// In text suspects are few, so one pass finds them all and each is judged. In other bytes they are counted by
// kind.
void Checker::count_characters(std::string_view text, Tally& tally, Arena& arena) const {
  if (subject_.nature == Nature::text) return judge_suspects(text, tally, arena);
  for (size_t kind = 0; kind < kClassKinds; ++kind) tally.findings[kind] = by_kind_[kind].count(text);
  for_each_member(by_kind_.back(), text, arena,
                  [&](size_t at) { tally[Kind::mojibake] += mojibake_at(text, at) ? 1 : 0; });
}

void Checker::judge_suspects(std::string_view text, Tally& tally, Arena& arena) const {
  const char delimiter = subject_.table ? subject_.table->layout.dialect.delimiter : '\n';
  const auto is_edge = [&](size_t at) {
    return at >= text.size() || text[at] == delimiter || ends_line(text[at]);
  };
  for_each_member(suspects_, text, arena, [&](size_t at) {
    const std::optional<Finding> finding = judge_character(text, at);
    if (!finding) return;
    ++tally[finding->kind];
    const Rune rune = first_rune(text.substr(at));
    if (rune.stray()) {
      ++tally.strays[rune.code - kStrayBase - 0x80];
      tally.strays_in_runs += at + 1 < text.size() && static_cast<uint8_t>(text[at + 1]) >= 0x80 ? 1 : 0;
    }
    // Scrubbing leaves a space at a field's edge where this is one, or where it stands between one and the
    // edge.
    const size_t after = at + rune.size;
    const bool starts_field = is_edge(at - 1);
    const bool ends_field = is_edge(after);
    const bool is_space =
        rune.code == kStrayBase + 0xA0 || by_kind_[static_cast<size_t>(Kind::nbsp)].set().contains(rune.code);
    tally.needs_trim |= is_space ? starts_field || ends_field
                                 : starts_field != ends_field && text[starts_field ? after : at - 1] == ' ';
  });
}

std::optional<Finding> Checker::judge_character(std::string_view text, size_t at) const {
  const Rune rune = first_rune(text.substr(at));
  for (size_t kind = 0; kind < kClassKinds; ++kind) {
    if (by_kind_[kind].set().contains(rune.code)) return Finding{static_cast<Kind>(kind), at, rune.size};
  }
  const std::optional<Mojibake> mojibake = mojibake_at(text, at);
  return mojibake ? std::optional(Finding{Kind::mojibake, at, mojibake->size}) : std::nullopt;
}

void Checker::locate(const Piece& piece, Arena& arena,
                     const std::function<void(const Finding&)>& report) const {
  const Arena::Scope scope(arena);
  Tally tally;
  RecordWalker walker(subject_, piece, tally, arena);
  std::vector<size_t> field_ends;
  for (uint64_t line = 0; walker.next(); line = tally.lines) {
    size_t counted = walker.begin();
    bool has_ends = false;
    const auto place = [&](Finding finding) {
      line += count_line_ends(piece.text.substr(counted, finding.at - counted));
      counted = finding.at;
      finding.line = line;
      if (finding.size > 0 && finding.kind != Kind::eol) {
        if (!std::exchange(has_ends, true)) walker.find_field_ends(field_ends);
        const auto field = std::upper_bound(field_ends.begin(), field_ends.end(), finding.at);
        if (field != field_ends.end()) finding.column = field - field_ends.begin();
      }
      report(finding);
    };
    auto structural = walker.findings().begin();
    const auto place_structural_until = [&](size_t at) {
      while (structural != walker.findings().end() && structural->at <= at) place(*structural++);
    };
    const std::string_view record = piece.text.substr(walker.begin(), walker.end() - walker.begin());
    for_each_member(suspects_, record, arena, [&](size_t at) {
      place_structural_until(walker.begin() + at);
      if (const auto finding = judge_character(piece.text.substr(0, walker.end()), walker.begin() + at))
        place(*finding);
    });
    place_structural_until(walker.end());
  }
}

}  // namespace wring::inspect
