#include "steps/write/path_pattern.h"

#include <algorithm>
#include <utility>

namespace wring {

PathPattern::PathPattern(const ast::Text& path, bool numbered) {
  const std::string& text = path.value;
  const auto is_syntax = [&](size_t at, char brace) {
    return at < text.size() && text[at] == brace &&
           std::none_of(path.from_parameters.begin(), path.from_parameters.end(),
                        [&](const auto& range) { return at >= range.first && at < range.second; });
  };
  for (size_t at = 0; at < text.size(); ++at) {
    const bool doubled =
        (text[at] == '{' || text[at] == '}') && is_syntax(at, text[at]) && is_syntax(at + 1, text[at]);
    if (doubled || !is_syntax(at, '{')) {
      tail_ += text[at];
      at += doubled ? 1 : 0;
      continue;
    }
    size_t close = at;
    while (close < text.size() && !is_syntax(close, '}')) ++close;
    if (close == text.size())
      throw ProgramError(path.span, "a {{ in the path never closes; write {{{{ for a brace");
    const std::string name = text.substr(at + 1, close - at - 1);
    slots_.push_back({std::exchange(tail_, {}), numbered && name == "part"});
    if (!slots_.back().is_part) columns_.push_back({name, path.span});
    at = close;
  }
}

bool PathPattern::has_part() const {
  return std::any_of(slots_.begin(), slots_.end(), [](const Slot& slot) { return slot.is_part; });
}

std::string PathPattern::fill(std::span<const std::string_view> values, const uint64_t* part,
                              Escaping escaping) const {
  const size_t room = kLongestEscapedName / std::max<size_t>(values.size(), 1);
  std::string path;
  auto value = values.begin();
  for (const Slot& slot : slots_) {
    path += slot.before;
    if (slot.is_part && part == nullptr) return path;
    path += slot.is_part ? std::to_string(*part) : escape_file_name(*value++, escaping, room);
  }
  path += tail_;
  return path == "-" ? "./-" : path;
}

std::string PathPattern::path(std::span<const std::string_view> values, uint64_t part,
                              Escaping escaping) const {
  return fill(values, &part, escaping);
}

std::string PathPattern::path_before_part(std::span<const std::string_view> values, Escaping escaping) const {
  return fill(values, nullptr, escaping);
}

}  // namespace wring
