// A step's NAME=VALUE options. A value is a string, a parameter, a number, a size or a bare word.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/ast.h"

namespace wring {

struct OptionInfo {
  const char* name;
  const char* value;  // What help calls the value.
  const char* help;
};

// Every getter gives nothing for an absent option, and throws ProgramError for a value of the wrong kind.
struct Options {
  std::vector<std::pair<ast::Name, ast::Text>> given;

  const ast::Text* find(std::string_view name) const;
  std::optional<std::string> text(std::string_view name) const;
  std::optional<uint64_t> count(std::string_view name) const;
  std::optional<uint64_t> size(std::string_view name) const;
  std::optional<bool> flag(std::string_view name) const;
  // One byte, or a name for it such as tab.
  std::optional<char> character(std::string_view name) const;
  // The index of the value among `choices`.
  std::optional<size_t> choice(std::string_view name, const std::vector<std::string>& choices) const;
};

}  // namespace wring
