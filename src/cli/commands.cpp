#include "cli/commands.h"

namespace wring {

std::vector<Command> command_table() { return {}; }

}  // namespace wring
