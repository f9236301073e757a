#pragma once

#include "cli/command.h"

namespace wring {

extern const Command kTaskCommand;

}  // namespace wring
