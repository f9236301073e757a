#pragma once

#include "cli/command.h"

namespace wring {

extern const Command kJobsCommand;

}  // namespace wring
