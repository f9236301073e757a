// What the function table and the operators point to, by the file that holds it.
#pragma once

#include "expr/node.h"

namespace wring {

// arithmetic.cpp
ExprPtr make_arithmetic(const Call& call);
ExprPtr make_negate(const Call& call);
ExprPtr make_abs(const Call& call);
ExprPtr make_round(const Call& call);
ExprPtr make_floor(const Call& call);
ExprPtr make_ceil(const Call& call);
ExprPtr make_sqrt(const Call& call);
ExprPtr make_exp(const Call& call);
ExprPtr make_ln(const Call& call);
ExprPtr make_pow(const Call& call);
ExprPtr make_number(const Call& call);

// comparison.cpp, membership.cpp
ExprPtr make_comparison(const Call& call);
ExprPtr make_least(const Call& call);
ExprPtr make_greatest(const Call& call);
ExprPtr make_in(const Call& call);

// choice.cpp
ExprPtr make_and_or(const Call& call);
ExprPtr make_not(const Call& call);
ExprPtr make_case(const Call& call);
ExprPtr make_coalesce(const Call& call);
ExprPtr make_is_missing(const Call& call);
ExprPtr make_is_number(const Call& call);

// printf_format.cpp
ExprPtr make_format(const Call& call);

// text.cpp, letter_case.cpp
ExprPtr make_text(const Call& call);
ExprPtr make_length(const Call& call);
ExprPtr make_upper(const Call& call);
ExprPtr make_lower(const Call& call);
ExprPtr make_trim(const Call& call);
ExprPtr make_substr(const Call& call);
ExprPtr make_concat(const Call& call);
ExprPtr make_lpad(const Call& call);
ExprPtr make_rpad(const Call& call);
ExprPtr make_hash(const Call& call);

// byte_functions.cpp
ExprPtr make_hex(const Call& call);
ExprPtr make_unhex(const Call& call);
ExprPtr make_scrub(const Call& call);

// search.cpp
ExprPtr make_contains(const Call& call);
ExprPtr make_starts_with(const Call& call);
ExprPtr make_ends_with(const Call& call);
ExprPtr make_split_part(const Call& call);
ExprPtr make_replace(const Call& call);

// regex_functions.cpp
ExprPtr make_regex_search(const Call& call);
ExprPtr make_regex_extract(const Call& call);
ExprPtr make_regex_replace(const Call& call);

// dates.cpp
ExprPtr make_date(const Call& call);
ExprPtr make_datetime(const Call& call);
ExprPtr make_year(const Call& call);
ExprPtr make_month(const Call& call);
ExprPtr make_day(const Call& call);
ExprPtr make_weekday(const Call& call);
ExprPtr make_date_add(const Call& call);
ExprPtr make_date_diff(const Call& call);
ExprPtr make_date_trunc(const Call& call);
ExprPtr make_format_date(const Call& call);

}  // namespace wring
