// Functions across records need order and state, which expressions do not have. So each call becomes a step
// of its own that appends a hidden column, and the expression reads that column.
#pragma once

#include "steps/step.h"

namespace wring {

// Rewrites `tree`, and appends to `parts` the steps that must run first: one per hidden column.
void extract_across_records(ast::Expr& tree, const ast::ColumnList& keys, std::vector<Step>& parts);

// `schema` without its last `hidden` columns.
inline Schema without_hidden(Schema schema, size_t hidden) {
  schema.columns.resize(schema.size() - hidden);
  return schema;
}

}  // namespace wring
