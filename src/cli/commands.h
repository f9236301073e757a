#pragma once

#include <vector>

#include "cli/command.h"

namespace wring {

// The named subcommands.
std::vector<Command> command_table();

}  // namespace wring
