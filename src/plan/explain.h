#pragma once

#include "plan/plan.h"

namespace wring {

// For --explain: each pass as a tree of steps. `where` may add a line on where a step runs.
std::string explain(const Plan& plan, const std::function<std::string(const Node&)>& where = {});

// A step's text on one line, safe for a terminal.
std::string step_title(const Node& node);

}  // namespace wring
