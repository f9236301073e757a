#pragma once

#include "cli/command.h"

namespace wring {

// wring PROGRAM, which has no name of its own.
extern const Command kRunCommand;

}  // namespace wring
