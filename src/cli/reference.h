// The reference as data, from the tables that the program itself runs on. Help, the manual pages and shell
// completion all come from it.
#pragma once

#include <string>
#include <vector>

namespace wring {

struct Topic {
  std::string section;  // "Steps", "Aggregates", or a family of functions.
  std::string name;
  std::string syntax;
  std::string help;
  std::vector<std::pair<std::string, std::string>> options;  // NAME=VALUE, and its help.
};

// Steps first, with each section together.
std::vector<Topic> language_topics();

}  // namespace wring
