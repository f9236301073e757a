#pragma once

#include <span>
#include <string>

#include "base/flags.h"

namespace wring {

// A subcommand, such as `wring hex`. Failures are exceptions.
struct Command {
  const char* name;
  const char* syntax;  // What follows the name.
  const char* help;    // One sentence.
  // Takes the arguments after the name, and returns the exit status. The caller handles --help.
  int (*run)(std::span<const std::string> arguments);
  // For help, the manual and completion.
  std::vector<FlagHelp> (*flags)();
};

}  // namespace wring
