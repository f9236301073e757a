#include <algorithm>

#include "base/message.h"
#include "data/character.h"
#include "lang/parser.h"

namespace wring {
namespace {

// How many bytes of a long line are shown on each side of the error's start.
constexpr size_t kContext = 70;

std::string displayed(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '\t', ' ');
  return printable(spaced);
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const auto [code, size] = first_rune(text);
    width += utf8proc_charwidth(static_cast<int32_t>(code));
    text.remove_prefix(size);
  }
  return width;
}

}  // namespace

std::string render(const ProgramError& error, std::string_view text, std::string_view origin) {
  const size_t begin = std::min<size_t>(error.span.begin, text.size());
  const std::string_view above = text.substr(0, begin);
  size_t line_begin = above.find_last_of("\r\n") + 1;
  if (line_begin == 0 && above.starts_with(kUtf8Mark)) line_begin = kUtf8Mark.size();
  const size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());

  std::string result = error.what();
  const auto line = 1 + std::count(above.begin(), above.end(), '\n');
  if (!origin.empty()) result = fmt::format("{}:{}: {}", printable(origin), line, result);
  if (line_begin == line_end) return result;

  const bool is_long = line_end - line_begin > 2 * kContext;
  size_t from = is_long && begin - line_begin > kContext ? begin - kContext : line_begin;
  size_t to = is_long ? std::min(line_end, begin + kContext) : line_end;
  while (from < begin && is_continuation(text[from])) ++from;
  while (to > begin && to < line_end && is_continuation(text[to])) --to;
  const size_t end = std::clamp<size_t>(error.span.end, begin, to);

  const std::string before = (from > line_begin ? "..." : "") + displayed(text.substr(from, begin - from));
  const std::string culprit = displayed(text.substr(begin, end - begin));
  return fmt::format("{}\n  {}{}{}{}\n  {}{}", result, before, culprit, displayed(text.substr(end, to - end)),
                     to < line_end ? "..." : "", std::string(display_width(before), ' '),
                     std::string(std::max<size_t>(display_width(culprit), 1), '^'));
}

}  // namespace wring
