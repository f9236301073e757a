// For functions whose result is one of their arguments, unchanged.
#pragma once

#include "expr/node.h"

namespace wring {

// The traits that all of `values` fit. Those with another decimal mark than the result's are replaced by
// ones that respell their numbers.
ExprNode::Traits merge_values(const Call& call, std::vector<Argument>& values);

}  // namespace wring
