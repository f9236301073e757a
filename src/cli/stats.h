#pragma once

#include <string>

#include "plan/plan.h"

namespace wring {

// The figures of a finished run, for --stats and --stats-json.
std::string stats_text(const Plan& plan, double seconds);
std::string stats_json(const Plan& plan, double seconds);

}  // namespace wring
