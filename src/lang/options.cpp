#include "lang/options.h"

#include "base/message.h"
#include "base/settings.h"

namespace wring {
namespace {

// Puts a caret under the complaints of a reader that the command line shares.
std::optional<uint64_t> read_amount(const ast::Text* given, std::string_view name,
                                    uint64_t (*read)(std::string_view, std::string_view)) {
  if (given == nullptr) return std::nullopt;
  try {
    return read(given->value, std::string(name) + '=');
  } catch (const UsageError& error) {
    throw ProgramError(given->span, "{}", error.what());
  }
}

}  // namespace

const ast::Text* Options::find(std::string_view name) const {
  for (const auto& [option, value] : given) {
    if (option.text == name) return &value;
  }
  return nullptr;
}

std::optional<std::string> Options::text(std::string_view name) const {
  const ast::Text* value = find(name);
  return value != nullptr ? std::optional(value->value) : std::nullopt;
}

std::optional<uint64_t> Options::count(std::string_view name) const {
  return read_amount(find(name), name, parse_count);
}

std::optional<uint64_t> Options::size(std::string_view name) const {
  return read_amount(find(name), name, parse_size);
}

std::optional<bool> Options::flag(std::string_view name) const {
  const auto index = choice(name, {"true", "false"});
  return index ? std::optional(*index == 0) : std::nullopt;
}

std::optional<char> Options::character(std::string_view name) const {
  static constexpr std::pair<std::string_view, char> kNames[] = {
      {"tab", '\t'}, {"\\t", '\t'},  {"comma", ','}, {"semicolon", ';'},
      {"pipe", '|'}, {"space", ' '}, {"colon", ':'}, {"backslash", '\\'}};
  const ast::Text* value = find(name);
  if (value == nullptr) return std::nullopt;
  if (value->value.size() == 1) return value->value[0];
  for (const auto& [spelling, byte] : kNames) {
    if (equal_ignoring_case(value->value, spelling)) return byte;
  }
  throw ProgramError(
      value->span,
      "{}= takes a single byte, such as \";\" or \"\\x1F\", or tab, comma, semicolon, pipe, space, "
      "colon or backslash; not {}",
      name, show(value->value));
}

std::optional<size_t> Options::choice(std::string_view name, const std::vector<std::string>& choices) const {
  const ast::Text* value = find(name);
  if (value == nullptr) return std::nullopt;
  for (size_t i = 0; i < choices.size(); ++i) {
    if (equal_ignoring_case(value->value, choices[i])) return i;
  }
  throw ProgramError(value->span, "{}= cannot be {}{}", name, show(value->value),
                     suggest(value->value, choices));
}

}  // namespace wring
