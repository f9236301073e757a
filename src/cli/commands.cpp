#include "cli/commands.h"

#include "cli/byte_commands.h"
#include "cli/help.h"
#include "cli/jobs_command.h"
#include "cli/task_command.h"

namespace wring {

std::vector<Command> command_table() {
  return {
      kCatCommand, kHexCommand, kScrubCommand, kInspectCommand, kJobsCommand, kTaskCommand, kHelpCommand,
  };
}

}  // namespace wring
