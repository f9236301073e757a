// A task's record counts, which add up to the run's --stats, and its steps' findings.
#pragma once

#include "plan/plan.h"

namespace wring {

std::string save_counts(const Plan& plan);
void add_counts(Plan& plan, std::string_view saved);

}  // namespace wring
