#include "cli/commands.h"

#include "cli/byte_commands.h"

namespace wring {

std::vector<Command> command_table() {
  return {
      kCatCommand,
      kHexCommand,
      kScrubCommand,
      kInspectCommand,
  };
}

}  // namespace wring
