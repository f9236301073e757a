// The functions across records that look only backward.
#pragma once

#include "steps/across/keyed_scan.h"

namespace wring {

using KeyedFunctionPtr = std::unique_ptr<const KeyedFunction>;

KeyedFunctionPtr make_row_number();
KeyedFunctionPtr make_is_first();
KeyedFunctionPtr make_lag(ExprPtr value, uint64_t distance);
KeyedFunctionPtr make_fill(ExprPtr value);
KeyedFunctionPtr make_cumsum(ExprPtr value);
KeyedFunctionPtr make_cumulative_extreme(ExprPtr value, bool greatest);
// Stops when a key comes back, which a gap in the overall `row_number` shows. `caller` is the function to
// blame.
KeyedFunctionPtr make_together_check(ExprPtr row_number, std::string caller, ExprPtr first_key);

Field truth(bool value);

}  // namespace wring
