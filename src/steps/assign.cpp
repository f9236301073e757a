// add and set.
#include "base/message.h"
#include "expr/expr.h"
#include "steps/across/extract.h"
#include "steps/in_parts.h"
#include "steps/parsers.h"

namespace wring {
namespace {

enum class Target { new_column, existing_column };

class Assign final : public Operator {
 public:
  Assign(const Binding& binding, const ast::Assignment& assignment, Target target, size_t hidden)
      : used_(binding.input.size()), value_(compile(assignment.value, {binding.input, used_})) {
    schema_ = without_hidden(binding.input, hidden);
    kept_ = schema_.size();
    const auto& [name, span] = assignment.name;
    if (target == Target::new_column) {
      if (schema_.has_exactly(name)) {
        throw ProgramError(span, "there is already a column named {}; use set to change it", printable(name));
      }
      index_ = schema_.size();
      schema_.columns.push_back({name});
    } else if (const auto found = schema_.find(name)) {
      index_ = *found;
    } else {
      throw ProgramError(span, "no column named {} to set (add makes new ones){}", printable(name),
                         suggest(name, schema_.names()));
    }
    ColumnInfo info = value_->info();
    info.name = schema_[index_].name;
    schema_.columns[index_] = std::move(info);
  }

  Needs prune(const Needs& later) override {
    Needs needs{used_, true};
    for (size_t i = 0; i < kept_; ++i)
      needs.columns[i] = needs.columns[i] || (later.columns[i] && i != index_);
    return needs;
  }

  void consume(const Batch& input, Worker& worker) override {
    evaluate_in_parts(
        input, worker.arena, [&](const Batch& batch) { return value_->column(batch, worker.arena); },
        [&](const Batch& batch, const Column& values) {
          const std::span<Column> columns = batch.widened(1, worker.arena).first(schema_.size());
          columns[index_] = values;
          in_parts_by_column(batch.with_columns(columns), index_, worker.arena,
                             [&](const Batch& part) { out_->consume(part, worker); });
        });
  }

 private:
  std::vector<bool> used_;
  ExprPtr value_;
  size_t kept_ = 0;
  size_t index_ = 0;
};

// Each assignment is a step, and so sees those before it.
Step parse_assignments(Parser& parser, Target target) {
  std::vector<ast::Assignment> assignments = parser.assignments();
  const Span by_span = parser.next_span();
  const ast::ColumnList keys = parse_by(parser);
  std::vector<Step> parts;
  for (ast::Assignment& assignment : assignments) {
    const size_t before = parts.size();
    extract_across_records(assignment.value, keys, parts);
    const size_t hidden = parts.size() - before;
    parts.push_back({.label = (target == Target::new_column ? "add " : "set ") + assignment.name.text,
                     .bind = binder<Assign>(assignment, target, hidden)});
  }
  const bool by_is_unused = !keys.empty() && parts.size() == assignments.size();
  Step step = std::move(parts.back());
  parts.pop_back();
  step.parts = std::move(parts);
  if (by_is_unused) {
    step.bind = [bind = step.bind, by_span](const Binding& binding) -> std::unique_ptr<Operator> {
      bind(binding);  // A mistake in the expression, such as an aggregate, explains more.
      throw ProgramError(by_span,
                         "by has no effect here: it is for functions such as row_number, lag and cumsum");
    };
  }
  return step;
}

}  // namespace

Step parse_add(Parser& parser, const Invocation& /*invocation*/) {
  return parse_assignments(parser, Target::new_column);
}

Step parse_set(Parser& parser, const Invocation& /*invocation*/) {
  return parse_assignments(parser, Target::existing_column);
}

}  // namespace wring
