// The subcommands that work on bytes, not records.
#pragma once

#include "cli/command.h"

namespace wring {

extern const Command kCatCommand;
extern const Command kHexCommand;
extern const Command kScrubCommand;
extern const Command kInspectCommand;

}  // namespace wring
