#pragma once

#include "cli/command.h"

namespace wring {

extern const Command kHelpCommand;

// What --help prints.
std::string command_help(const Command& command);

}  // namespace wring
