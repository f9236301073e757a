// The parse function of each step in the table.
#pragma once

#include "steps/step.h"

namespace wring {

using ParseStep = Step(Parser&, const Invocation&);

ParseStep parse_where, parse_check, parse_keep, parse_drop, parse_rename, parse_add, parse_set, parse_scrub;
ParseStep parse_head, parse_skip, parse_tail, parse_sample, parse_first, parse_last, parse_sort;
ParseStep parse_summarise, parse_freq, parse_describe, parse_pivot, parse_unpivot;
ParseStep parse_join, parse_merge, parse_append;

std::span<const OptionInfo> sample_options();

// Keeps records back, in order, until the plan is ready for them.
Step hold_step(std::string label);

// `else PATH`, if it follows.
inline std::optional<ast::Text> parse_else(Parser& parser) {
  if (!parser.accept("else")) return std::nullopt;
  return parser.text("a file name in quotes");
}

// `by KEYS`, if it follows.
inline ast::ColumnList parse_by(Parser& parser) {
  return parser.accept("by") ? parser.column_list() : ast::ColumnList();
}

// The second input of a join, merge or append.
inline void parse_other(Parser& parser, Step& step) {
  if (parser.at_text()) {
    step.other_path = parser.text("a file name");
  } else {
    step.other_view = parser.name("a view, or a file name in quotes");
  }
}

// Makes an operator from the binding and the step's parsed arguments.
template <class Bound, class... Arguments>
auto binder(Arguments... arguments) {
  return [... arguments = std::move(arguments)](const Binding& binding) -> std::unique_ptr<Operator> {
    return std::make_unique<Bound>(binding, arguments...);
  };
}

}  // namespace wring
