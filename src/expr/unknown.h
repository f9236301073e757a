// The messages for names that mean nothing where they stand.
#pragma once

#include "expr/expr.h"

namespace wring {

[[noreturn]] void throw_unknown_function(const ast::Expr& call);
// `compared` says that the name stands opposite a column, where a text in quotes may have been meant.
[[noreturn]] void throw_unknown_column(const ast::Expr& column, const Schema& schema, bool compared = false);

}  // namespace wring
