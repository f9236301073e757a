// One summary of every column, whose single record is then folded into a record per column.
#include "expr/aggregates/profile.h"
#include "steps/parsers.h"
#include "steps/summary/summary.h"

namespace wring {
namespace {

constexpr const char* kFigures[] = {"kind", "count", "missing", "distinct", "min", "max", "mean", "width"};
constexpr size_t kFigureCount = std::size(kFigures);

class FoldFigures final : public Operator {
 public:
  explicit FoldFigures(const Binding& binding) : input_(binding.input) {
    schema_ = input_.emptied();
    schema_.columns.push_back({"column"});
    for (const char* figure : kFigures) schema_.columns.push_back({figure, {input_.decimal_mark}, true});
  }

  Needs prune(const Needs& /*later*/) override { return Needs::all(input_); }

  void consume(const Batch& batch, Worker& worker) override {
    Arena& arena = worker.arena;
    Batch folded = batch;
    folded.size = batch.size * input_.size() / kFigureCount;
    const std::span<Column> columns = make_columns(schema_.size(), arena);
    for (size_t c = 0; c < columns.size(); ++c) {
      auto* values = arena.array<Field>(folded.size);
      for (size_t row = 0; row < folded.size; ++row) {
        const size_t first = row * kFigureCount;
        values[row] = c == 0 ? Field(arena.copy(std::string_view(input_[first].name).substr(1)))
                             : batch.fields(first + c - 1, arena)[0];
      }
      columns[c] = Column::of(values);
    }
    out_->consume(folded.with_columns(columns), worker);
  }

 private:
  Schema input_;
};

}  // namespace

Step parse_describe(Parser& /*parser*/, const Invocation& /*invocation*/) {
  Step profile = summary_step({}, Subtotals::none, [](SummaryOutputs& outputs) {
    const Scope scope = outputs.scope();
    for (size_t i = 0; i < scope.schema.size(); ++i) {
      scope.used[i] = true;
      // Each result is named by a digit for the figure, then the column.
      char figure = '0';
      for (AggregatePtr& aggregate : profile_aggregates(column_expr(i, scope.schema[i]))) {
        outputs.add(figure++ + scope.schema[i].name, std::move(aggregate));
      }
    }
  });
  profile.label = "profile each column";
  return {.parts = {std::move(profile)}, .bind = binder<FoldFigures>()};
}

}  // namespace wring
