#pragma once

#include "steps/step.h"
#include "steps/summary/grouping.h"

namespace wring {

enum class Subtotals { none, rollup, cube };

// A summary's result columns, after its keys.
class SummaryOutputs {
 public:
  explicit SummaryOutputs(const Schema& input) : input_(input), used_(input.size()) {}

  // An expression over aggregates and keys, or an aggregate of several columns.
  void add(const ast::Assignment& output);
  void add(std::string name, AggregatePtr aggregate);

  const Schema& input() const { return input_; }
  Scope scope() { return {input_, used_}; }

 private:
  friend class Summary;
  struct Output {
    ast::Name name;
    ExprPtr value;
  };

  ExprPtr column_for(AggregatePtr aggregate);
  void add_one(const ast::Name& name, const ast::Expr& tree);

  const Schema& input_;
  std::vector<bool> used_;
  SummaryLayout layout_;
  std::vector<Output> outputs_;
};

Step summary_step(ast::ColumnList keys, Subtotals subtotals,
                  std::function<void(SummaryOutputs&)> add_outputs);

}  // namespace wring
