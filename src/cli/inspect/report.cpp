#include "cli/inspect/report.h"

#include <utf8proc.h>

#include <algorithm>

#include "base/error.h"
#include "base/message.h"
#include "filters/hex_digits.h"
#include "filters/mojibake.h"
#include "format/line_ends.h"

namespace wring::inspect {
namespace {

constexpr size_t kPlacesShown = 3;
constexpr size_t kBytesShown = 12;
constexpr std::string_view kBold = "1";
constexpr std::string_view kAlarm = "1;31";
constexpr std::string_view kCalm = "32";

constexpr std::pair<char32_t, const char*> kCharacterNames[] = {
    {0x00, "NUL"},
    {0x07, "bell"},
    {0x08, "backspace"},
    {0x0B, "vertical tab"},
    {0x0C, "form feed"},
    {0x1A, "Ctrl-Z, the end-of-file mark of DOS"},
    {0x1B, "escape"},
    {0x7F, "delete"},
    {0x85, "next line"},
    {0xA0, "no-break space"},
    {0xAD, "soft hyphen"},
    {0x200B, "zero-width space"},
    {0x200E, "left-to-right mark"},
    {0x200F, "right-to-left mark"},
    {0x202D, "left-to-right override"},
    {0x202E, "right-to-left override"},
    {0x202F, "narrow no-break space"},
    {0x2060, "word joiner"},
    {0xFEFF, "byte-order mark"},
};

std::string describe_character(char32_t code) {
  const auto* named = std::ranges::find(kCharacterNames, code, &std::pair<char32_t, const char*>::first);
  return fmt::format("U+{:04X}", static_cast<uint32_t>(code)) +
         (named != std::end(kCharacterNames) ? std::string(" ") + named->second : "");
}

size_t width_of(std::string_view text) {
  size_t width = 0;
  for (Rune rune{}; !text.empty(); text.remove_prefix(rune.size)) {
    rune = first_rune(text);
    width += utf8proc_charwidth(static_cast<int32_t>(rune.code));
  }
  return width;
}

// Up to `most` bytes of the line before or after a place, in whole characters, with "..." if there is more.
std::string text_before(std::string_view text, size_t at, size_t most) {
  size_t start = at;
  while (start > 0 && !ends_line(text[start - 1]) &&
         (at - start < most || (at - start < most + 3 && is_continuation(text[start]))))
    --start;
  return (start > 0 && !ends_line(text[start - 1]) ? "..." : "") + printable(text.substr(start, at - start));
}

std::string text_after(std::string_view text, size_t at, size_t most) {
  size_t end = at;
  while (end < text.size() && !ends_line(text[end]) &&
         (end - at < most || (end - at < most + 3 && is_continuation(text[end]))))
    ++end;
  return printable(text.substr(at, end - at)) + (end < text.size() && !ends_line(text[end]) ? "..." : "");
}

std::string describe_line_ends(const Totals& totals) {
  std::string text;
  uint64_t outside = 0;
  for (size_t i = 0; i < kLineEndNames.size(); ++i) {
    const uint64_t count = totals.tally.line_ends[i];
    if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, kLineEndNames[i]);
    outside += count;
  }
  if (totals.tally.lines > outside)
    text += fmt::format("{}{} inside quotes", text.empty() ? "" : ", ", totals.tally.lines - outside);
  return text.empty() ? "none" : text + (totals.ends_in_line_end ? "" : "; none after the last line");
}

std::string describe_dialect(const Table& table, const Tally& tally) {
  const CsvLayout& layout = table.layout;
  std::string text =
      layout.names.size() == 1 ? "one column" : "separated by " + show({&layout.dialect.delimiter, 1});
  if (layout.dialect.spaces != CsvDialect::Spaces::none) text += " and a space";
  if (tally.has_quoted_field) text += ", with quoted fields";
  if (layout.decimal_mark == ',') text += ", decimal commas";
  return text + fmt::format(", header on line {}", table.header_line);
}

std::string describe_fields(const std::vector<std::string>& names) {
  constexpr size_t kRoom = 60;
  std::string list;
  for (const std::string& name : names) {
    if (list.size() > kRoom) return fmt::format("{}: {}, ...", names.size(), list);
    list += (list.empty() ? "" : ", ") + text_after(name, 0, kRoom / 2);
  }
  return fmt::format("{}: {}", names.size(), list);
}

}  // namespace

bool Report::wants_places(const Tally& tally) const {
  for (size_t kind = 0; kind < kKinds.size(); ++kind) {
    if (tally.findings[kind] > 0 && places_[kind].size() < kPlacesShown) return true;
  }
  return false;
}

void Report::hear(const Place& place) {
  const Kind kind = place.finding.kind;
  std::vector<std::string>& places = places_[static_cast<size_t>(kind)];
  if (places.size() == kPlacesShown) return;
  const std::string column = place.column.empty() ? "" : "column " + text_after(place.column, 0, 60) + ", ";
  const std::string hex =
      hex_text(place.stored.substr(0, kBytesShown), " ") + (place.stored.size() > kBytesShown ? " ..." : "");
  const std::string meaning = explanation(place);
  places.push_back(fmt::format("  line {}, {}offset {}{}{}{}{}\n{}", place.line, column, place.offset,
                               hex.empty() ? "" : ": ", hex,
                               meaning.empty() ? ""
                               : hex.empty()   ? ": "
                                               : " is ",
                               meaning, context(place)));
}

std::string Report::context(const Place& place) const {
  constexpr size_t kAround = 30;
  const Finding& finding = place.finding;
  if (place.text.empty()) return "";
  if (finding.size == 0) return fmt::format("    {}\n", text_after(place.text, finding.at, 2 * kAround));
  const size_t size = std::min(finding.size, kAround);
  const std::string before = text_before(place.text, finding.at, kAround);
  const std::string culprit = printable(place.text.substr(finding.at, size));
  const std::string after =
      finding.kind == Kind::eol ? "" : text_after(place.text, finding.at + size, kAround);
  return fmt::format("    {}{}{}\n    {}{}\n", before, styled(kAlarm, culprit), after,
                     std::string(width_of(before), ' '),
                     styled(kAlarm, std::string(std::max<size_t>(width_of(culprit), 1), '^')));
}

std::string Report::explanation(const Place& place) const {
  const Finding& finding = place.finding;
  const std::string_view text = place.text.substr(finding.at);
  switch (finding.kind) {
    case Kind::invalid: return describe_stray(text[0]);
    case Kind::cntrl:
    case Kind::invisible:
    case Kind::nbsp: return describe_character(first_rune(text).code);
    case Kind::mojibake:
      return printable(mojibake_at(place.text, finding.at).value_or(Mojibake{}).original) + " encoded twice";
    case Kind::ragged:
      return fmt::format("{} instead of {}", plural(finding.fields, "field"),
                         subject_.table ? subject_.table->layout.names.size() : 0);
    case Kind::quote:
      return finding.opens_quote ? "a quote that never closes" : "a closing quote with text after it";
    case Kind::eol: return kLineEndNames[static_cast<size_t>(line_end_of(text.data(), finding.size))];
    case Kind::oversize:
      return fmt::format("{} {}", finding.opens_quote ? "a quote still open after" : "no end within",
                         format_size(kLongestRecord));
    case Kind::layout: return subject_.doubt.value_or("");
    case Kind::damage: return subject_.damage.value_or("");
    case Kind::space:
    case Kind::header: break;
  }
  return "";
}

std::string Report::overview(const Totals& totals, const Verdict& verdict) const {
  std::string text = styled(kBold, printable(subject_.name)) + "\n";
  const auto add = [&](std::string_view label, std::string_view value) {
    text += fmt::format("  {:<11}{}\n", label, value);
  };
  std::string containers;
  for (const std::string& container : subject_.containers)
    containers += (containers.empty() ? "" : ", then ") + container;
  add("container", containers.empty() ? "none" : containers);
  const Tally& tally = totals.tally;
  add("size",
      plural(totals.bytes, "byte") + ", " + plural(tally.lines + (totals.ends_in_line_end ? 0 : 1), "line"));
  add("encoding", verdict.evidence);
  add("line ends", describe_line_ends(totals));
  if (subject_.table) {
    add("dialect", describe_dialect(*subject_.table, tally));
    add("records", fmt::format("{}{}", tally.records,
                               tally.blank > 0 ? ", and " + plural(tally.blank, "blank row") : ""));
    add("fields", describe_fields(subject_.table->layout.names));
  } else if (totals.bytes > 0) {
    add("dialect", fmt::format("{}, so only characters and line ends are checked",
                               subject_.format != nullptr ? subject_.format : "no table"));
  }
  return text;
}

std::string Report::text(const Totals& totals, const SubjectOptions& options, const InputSpec& input) const {
  const Tally& tally = totals.tally;
  const Verdict verdict = judge_encoding(subject_, tally);
  std::string text = overview(totals, verdict) + "\n";
  if (tally.is_clean()) return text + styled(kCalm, "No trouble found.") + "\n";
  for (size_t kind = 0; kind < kKinds.size(); ++kind) {
    const uint64_t count = tally.findings[kind];
    if (count == 0) continue;
    text += fmt::format("{}: {}{}\n", styled(kAlarm, kKinds[kind].name), plural(count, kKinds[kind].noun),
                        kKinds[kind].rest);
    for (const std::string& place : places_[kind]) text += place;
    if (count > places_[kind].size())
      text += fmt::format("  and {} more, which --list shows\n", count - places_[kind].size());
    text += "\n";
  }
  return text + advise({subject_, options, input, tally, verdict});
}

std::string Report::styled(std::string_view style, std::string_view text) const {
  return colour_ ? fmt::format("\x1B[{}m{}\x1B[0m", style, text) : std::string(text);
}

}  // namespace wring::inspect
