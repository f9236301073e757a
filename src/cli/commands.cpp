#include "cli/commands.h"

#include "cli/byte_commands.h"
#include "cli/jobs_command.h"

namespace wring {

std::vector<Command> command_table() {
  return {
      kCatCommand, kHexCommand, kScrubCommand, kInspectCommand, kJobsCommand,
  };
}

}  // namespace wring
