// Every aggregate, given its argument and its result's name.
#pragma once

#include <string>

#include "expr/aggregate.h"

namespace wring {

AggregatePtr make_record_count(std::string name);
AggregatePtr make_count(ExprPtr argument, std::string name);
AggregatePtr make_missing(ExprPtr argument, std::string name);
AggregatePtr make_distinct(ExprPtr argument, std::string name);

AggregatePtr make_sum(ExprPtr argument, std::string name);
AggregatePtr make_mean(ExprPtr argument, std::string name);
// Missing for a group that holds text.
AggregatePtr make_mean_unless_text(ExprPtr argument, std::string name);
AggregatePtr make_var(ExprPtr argument, std::string name);
AggregatePtr make_std(ExprPtr argument, std::string name);
// `fraction` is a decimal from 0 to 1 with at most kWordDigits places.
AggregatePtr make_quantile(ExprPtr argument, std::string name, const Number& fraction);

enum class End { lowest, highest };
enum class Mixture { stops, allowed };  // Of numbers and text.
AggregatePtr make_extreme(ExprPtr argument, std::string name, End end, Mixture mixture);
// The value of the record at that end of the input.
AggregatePtr make_positional(ExprPtr argument, std::string name, End end);

}  // namespace wring
