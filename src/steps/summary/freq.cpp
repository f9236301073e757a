// A summary that counts, then a sort by the count that learns the total on the way.
#include "exec/held_rows.h"
#include "steps/parsers.h"
#include "steps/sort_keys.h"
#include "steps/summary/summary.h"

namespace wring {
namespace {

class ByFrequency final : public Operator {
 public:
  explicit ByFrequency(const Binding& binding)
      : input_(binding.input),
        count_(column_expr(input_.size() - 1, input_.columns.back())),
        rows_(binding.memory) {
    schema_ = input_;
    schema_.columns.push_back({.name = input_.unused_name("percent", "_2"), .tagged = true});
    keys_.add(count_, true);
  }

  Needs prune(const Needs& /*later*/) override {
    Needs needs{Needs::all(input_).columns};
    rows_.set_columns(input_, needs);
    return needs;
  }

  void consume(const Batch& batch, Worker& worker) override {
    if (worker.report_fault(batch)) return;
    const OrdinalKeys ordinals(ordinals_.count(batch, worker));
    int64_t records = 0;
    for (const Number& count : std::span(count_->numbers(batch, worker.arena), batch.size))
      records += count.low;
    total_ += records;
    rows_.add(batch, nullptr, keys_.encode(batch, &ordinals, worker.arena), worker);
  }

  void finish(Driver& driver) override {
    rows_.sorter().drain(driver, *out_, [this](const SortedMorsel& morsel, Worker& worker) {
      rows_.decode(morsel, worker, [&](const Batch& batch, auto /*entries*/) {
        const Number* counts = count_->numbers(batch, worker.arena);
        auto* percents = worker.arena.array<Number>(batch.size);
        const Int128 total = total_;
        // In hundredths, rounded half up.
        for (size_t i = 0; i < batch.size; ++i)
          percents[i] = Number::decimal((counts[i].units() * 20'000 + total) / (2 * total), 2);
        const std::span<Column> columns = batch.widened(1, worker.arena);
        columns.back() = Column::of(percents);
        out_->consume(batch.with_columns(columns), worker);
      });
    });
  }

  std::string explain() const override { return "parallel; sorts the counts"; }

 private:
  Schema input_;
  ExprPtr count_;
  SortKeys keys_;
  OrdinalCounter ordinals_;
  HeldRows rows_;
  std::atomic<int64_t> total_ = 0;
};

}  // namespace

Step parse_freq(Parser& parser, const Invocation& /*invocation*/) {
  const ast::ColumnList keys = parser.column_list();
  Step count = summary_step(keys, Subtotals::none, [keys](SummaryOutputs& outputs) {
    Schema taken;
    for (const size_t key : resolve_columns(keys, outputs.input()))
      taken.columns.push_back(outputs.input()[key]);
    outputs.add({{taken.unused_name("count", "_2"), {}}, {ast::Expr::Kind::call, "count", {}}});
  });
  count.label = "count each value";
  return {.flow = Step::Flow::blocking,
          .holds_data = true,
          .stays_local = "percentages need the total",
          .parts = {std::move(count)},
          .bind = binder<ByFrequency>()};
}

}  // namespace wring
