#pragma once

#include <vector>

#include "expr/aggregate.h"

namespace wring {

// What `describe` reports of a column, in order and under these names: kind, count, missing, distinct, min,
// max, mean and width. They accept any mixture of numbers and text.
std::vector<AggregatePtr> profile_aggregates(const ExprPtr& column);

}  // namespace wring
