#include "format/copybook_words.h"

#include <algorithm>

#include "format/line_cursor.h"

namespace wring {
namespace {

constexpr size_t kIndicatorColumn = 6;
constexpr size_t kCodeEnd = 72;
constexpr size_t kCardSize = 80;

// Six columns that are blank or a sequence number, then an indicator.
bool is_card(std::string_view line) {
  const std::string_view sequence = line.substr(0, kIndicatorColumn);
  const size_t spaces = std::ranges::count(sequence, ' ');
  if (line.find('\t') < kIndicatorColumn || (spaces != 0 && spaces != sequence.size())) return false;
  return line.size() <= kIndicatorColumn ||
         std::string_view(" \t*/-Dd").find(line[kIndicatorColumn]) != std::string_view::npos;
}

bool is_comment(std::string_view line) {
  const size_t first = line.find_first_not_of(" \t\x1A");
  return first == std::string_view::npos || line[first] == '*';
}

std::string_view code_of_card(std::string_view line) {
  if (line.size() <= kIndicatorColumn ||
      std::string_view("*/Dd").find(line[kIndicatorColumn]) != std::string_view::npos)
    return {};
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  // A line that was never a card may simply be long.
  if (line.size() <= kCardSize && !line.ends_with('.')) line = line.substr(0, kCodeEnd);
  return line.substr(std::min(kIndicatorColumn + 1, line.size()));
}

// A literal that is continued on the next line ends with this one.
std::string_view take_word(std::string_view& code) {
  size_t size = 0;
  while (size < code.size() && code[size] != ' ' && code[size] != '\t') {
    if (code[size] == '\'' || code[size] == '"')
      size = std::min(code.find(code[size], size + 1), code.size() - 1);
    ++size;
  }
  const std::string_view word = code.substr(0, size);
  code.remove_prefix(size);
  return word;
}

}  // namespace

std::vector<CopybookEntry> split_copybook(std::string_view text) {
  std::vector<std::string_view> lines;
  LineCursor cursor(text, true);
  for (LineCursor::Line line; (line = cursor.next()).size > 0;) lines.push_back(line.text);
  const bool are_cards =
      std::ranges::all_of(lines, [](std::string_view line) { return is_comment(line) || is_card(line); });

  std::vector<CopybookEntry> entries;
  bool is_open = false;
  for (size_t number = 0; number < lines.size(); ++number) {
    std::string_view code =
        are_cards && !is_comment(lines[number]) ? code_of_card(lines[number]) : lines[number];
    if (is_comment(code)) continue;
    for (;;) {
      code.remove_prefix(std::min(code.find_first_not_of(" \t"), code.size()));
      if (code.empty() || code.starts_with("*>")) break;
      std::string_view word = take_word(code);
      const bool in_literal = std::ranges::count(word, '\'') % 2 + std::ranges::count(word, '"') % 2 > 0 &&
                              code.empty() && number + 1 < lines.size() &&
                              lines[number + 1].find('-') == kIndicatorColumn;
      const bool closes = word.ends_with('.') && !in_literal;
      if (closes || word.ends_with(',') || word.ends_with(';')) word.remove_suffix(1);
      const bool is_listing_control =
          !is_open && (word == "EJECT" || (word.starts_with("SKIP") && word.size() == 5));
      if (!word.empty() && !is_listing_control) {
        if (!is_open) entries.push_back({number + 1, {}});
        entries.back().words.emplace_back(word);
        is_open = true;
      }
      if (closes) is_open = false;
    }
  }
  return entries;
}

}  // namespace wring
