#pragma once

#include "steps/step.h"

namespace wring {

// Appends the column `name`: `value` from `distance` records later with the same key, or without a value,
// whether the record is its key's last. Each key's records must be together.
Step lookahead_step(std::string name, std::optional<ast::Expr> value, uint64_t distance,
                    ast::ColumnList keys);

}  // namespace wring
