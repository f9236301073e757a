#include "steps/summary/summary.h"

#include <set>

#include "base/message.h"
#include "base/plan_memory.h"
#include "exec/ordinal.h"
#include "exec/sorting_operator.h"
#include "steps/in_parts.h"
#include "steps/parsers.h"
#include "steps/summary/group_reducer.h"
#include "steps/summary/summary_tables.h"

namespace wring {
namespace {

constexpr size_t kMostCubeKeys = 12;
constexpr size_t kMostRollupKeys = 62;

std::vector<Grouping> make_groupings(size_t keys, Subtotals subtotals, Span span) {
  const size_t most = subtotals == Subtotals::cube ? kMostCubeKeys : kMostRollupKeys;
  if (subtotals != Subtotals::none && keys > most)
    throw ProgramError(span, "subtotals take at most {} keys here", most);
  std::vector<Grouping> groupings;
  const auto add = [&](uint64_t type) {
    groupings.push_back({type, {}});
    for (size_t k = 0; k < keys; ++k) {
      if (subtotals == Subtotals::none || (type >> (keys - 1 - k) & 1) != 0)
        groupings.back().keys.push_back(k);
    }
  };
  if (subtotals == Subtotals::none) add(0);
  for (uint64_t type = 0; subtotals == Subtotals::cube && type >> keys == 0; ++type) add(type);
  for (size_t n = 0; subtotals == Subtotals::rollup && n <= keys; ++n)
    add(((uint64_t{1} << n) - 1) << (keys - n));
  return groupings;
}

}  // namespace

ExprPtr SummaryOutputs::column_for(AggregatePtr aggregate) {
  constexpr size_t kBytesPerAggregate = 800;
  charge_columns(1, kBytesPerAggregate);
  const size_t index = 1 + layout_.key_columns.size() + layout_.aggregates.size();
  ExprPtr column = column_expr(index, aggregate->info(), aggregate->type());
  layout_.aggregates.push_back(std::move(aggregate));
  return column;
}

void SummaryOutputs::add(std::string name, AggregatePtr aggregate) {
  outputs_.push_back({{std::move(name), {}}, column_for(std::move(aggregate))});
}

void SummaryOutputs::add_one(const ast::Name& name, const ast::Expr& tree) {
  bool is_aggregate = false;
  Scope outer = scope();
  outer.intercept = [&](const ast::Expr& node) -> ExprPtr {
    if (AggregatePtr aggregate = compile_aggregate(node, scope())) {
      is_aggregate = &node == &tree;
      return column_for(std::move(aggregate));
    }
    if (node.kind != ast::Expr::Kind::column) return nullptr;
    if (!input_.find(node.text) && equal_ignoring_case(node.text, "count")) {
      throw ProgramError(node.span, "count is a function: write count()");
    }
    const size_t column = input_.index_of(node.text, node.span);
    const std::vector<size_t>& keys = layout_.key_columns;
    const size_t key = std::find(keys.begin(), keys.end(), column) - keys.begin();
    if (key < keys.size()) return column_expr(1 + key, input_[column]);
    throw ProgramError(node.span,
                       "{0} has a value for each record: aggregate it, as in sum({0}) or first({0}), or "
                       "group by it, as in summarise count() by {0}",
                       printable(node.text));
  };
  ExprPtr value = compile(tree, outer);
  if (name.text.empty() && !is_aggregate) {
    throw ProgramError(
        tree.span, "give this result a name, as in ratio = sum(a) / sum(b); keys come first by themselves");
  }
  outputs_.push_back({name.text.empty() ? ast::Name{value->info().name, tree.span} : name, std::move(value)});
}

void SummaryOutputs::add(const ast::Assignment& output) {
  const auto& [name, tree] = output;
  const bool spreads = tree.kind == ast::Expr::Kind::call && !tree.arguments.empty() &&
                       names_several_columns(tree.arguments[0]);
  if (!spreads) return add_one(name, tree);
  for (const size_t column : resolve_columns({tree.arguments[0]}, input_)) {
    ast::Expr one = tree;
    one.arguments[0] = {ast::Expr::Kind::column, input_[column].name, tree.arguments[0].span};
    add_one({name.text.empty() ? "" : name.text + "_" + input_[column].name, name.span}, one);
  }
}

class Summary final : public SortingOperator {
 public:
  Summary(const Binding& binding, const ast::ColumnList& keys, Subtotals subtotals,
          const std::function<void(SummaryOutputs&)>& add_outputs)
      : memory_(binding.memory), sorter_(memory_ / 2) {
    const Schema& input = binding.input;
    SummaryOutputs plan(input);
    plan.layout_.key_columns = resolve_columns(keys, input);
    plan.layout_.groupings =
        make_groupings(plan.layout_.key_columns.size(), subtotals, keys.empty() ? Span() : keys[0].span);
    if (subtotals != Subtotals::none) {
      plan.outputs_.push_back({{"_type", {}}, column_expr(0, {.name = "_type", .tagged = true})});
    }
    for (const size_t column : plan.layout_.key_columns) {
      plan.layout_.key_infos.push_back(input[column]);
      plan.outputs_.push_back(
          {{input[column].name, keys[0].span}, column_expr(plan.layout_.key_infos.size(), input[column])});
    }
    add_outputs(plan);

    schema_ = input.emptied();
    std::set<std::string> names;
    for (auto& [name, value] : plan.outputs_) {
      if (!names.insert(name.text).second) {
        throw ProgramError(name.span, "two results are named {}; name one yourself, as in total = sum(x)",
                           printable(name.text));
      }
      schema_.columns.push_back(value->info());
      schema_.columns.back().name = name.text;
      outputs_.push_back(std::move(value));
    }
    used_ = std::move(plan.used_);
    layout_ = std::move(plan.layout_);
    layout_.decimal_mark = input.decimal_mark;
    layout_.lay_out();
    tables_ = std::make_unique<SummaryTables>(layout_, memory_ / 2, sorter_);
  }

  Needs prune(const Needs& /*later*/) override {
    Needs needs{used_, true};
    needs.add(layout_.key_columns);
    return needs;
  }

  void consume(const Batch& input, Worker& worker) override {
    Arena& arena = worker.arena;
    const auto prepare = [&](const Batch& batch) {
      const std::span inputs(arena.array<AggregateInput>(layout_.aggregates.size()),
                             layout_.aggregates.size());
      for (size_t a = 0; a < inputs.size(); ++a) inputs[a] = layout_.aggregates[a]->prepare(batch, arena);
      return inputs;
    };
    const auto update = [&](const Batch& batch, std::span<const AggregateInput> inputs) {
      const Ordinal first = ordinals_.count(batch, worker);
      if (worker.report_fault(batch) || batch.size == 0) return;
      const std::span<const Field*> keys =
          key_columns(batch, layout_.key_columns, layout_.decimal_mark, arena);
      const HashedKey* hashes =
          keys.empty() ? nullptr : hash_keys(combine_keys(keys, batch.size, arena), batch.size, arena);
      tables_->update({keys, hashes, inputs, {batch, first, {nullptr, batch.size}}}, worker);
    };
    evaluate_in_parts(with_fields_located(input, arena), arena, prepare, update);
  }

  void flush() override { tables_->flush(); }

  void save_findings(Saver& saver) const override {
    for (const AggregatePtr& aggregate : layout_.aggregates) aggregate->save_findings(saver);
  }
  void add_findings(Loader& loader) override {
    for (const AggregatePtr& aggregate : layout_.aggregates) aggregate->add_findings(loader);
  }
  void report_findings() const override {
    for (const AggregatePtr& aggregate : layout_.aggregates) aggregate->report_findings();
  }

  std::vector<Stage> stages() override {
    return {{&sorter_, [this](Driver& driver) { emit(driver); }}};
  }

  std::string explain() const override {
    return layout_.value_aggregates.empty()
               ? "parallel, with a table per thread; spills when its memory is full"
               : "parallel, with a table per thread; sorts the different values, and counts through them in "
                 "order";
  }

 private:
  // Once, however many aggregates read a column.
  Batch with_fields_located(const Batch& batch, Arena& arena) const {
    const std::span<Column> columns = batch.widened(0, arena);
    for (size_t i = 0; i < used_.size(); ++i) {
      if (used_[i] && columns[i].grid != nullptr) columns[i] = Column::of(batch.fields(i, arena));
    }
    return batch.with_columns(columns);
  }

  void emit(Driver& driver) {
    GroupReducer reducer(layout_);
    sorter_.set_memory(memory_);
    sorter_.drain(driver, *out_, [&](const SortedMorsel& morsel, Worker& worker) {
      reducer.reduce(morsel, worker, [&](Batch groups) {
        const std::span<Column> columns = make_columns(outputs_.size(), worker.arena);
        on_valid_prefix(groups, [&] {
          for (size_t i = 0; i < columns.size(); ++i) columns[i] = outputs_[i]->column(groups, worker.arena);
        });
        out_->consume(groups.with_columns(columns), worker);
      });
    });
  }

  SummaryLayout layout_;
  std::vector<bool> used_;
  std::vector<ExprPtr> outputs_;

  OrdinalCounter ordinals_;
  size_t memory_;
  Sorter sorter_;
  std::unique_ptr<SummaryTables> tables_;
};

Step summary_step(ast::ColumnList keys, Subtotals subtotals,
                  std::function<void(SummaryOutputs&)> add_outputs) {
  return {.flow = Step::Flow::blocking,
          .holds_data = true,
          .bind = binder<Summary>(std::move(keys), subtotals, std::move(add_outputs))};
}

Step parse_summarise(Parser& parser, const Invocation& /*invocation*/) {
  const bool keys_only = parser.peek("by") && parser.remaining() > 1 && !parser.peek("=", 1);
  const std::vector<ast::Assignment> outputs =
      keys_only ? std::vector<ast::Assignment>() : parser.assignments(true);
  if (parser.peek("group")) throw ProgramError(parser.next_span(), "write by, not group by");
  const ast::ColumnList keys = parse_by(parser);
  const Subtotals subtotals = parser.accept("rollup") ? Subtotals::rollup
                              : parser.accept("cube") ? Subtotals::cube
                                                      : Subtotals::none;
  return summary_step(keys, subtotals, [outputs](SummaryOutputs& results) {
    for (const ast::Assignment& output : outputs) results.add(output);
  });
}

}  // namespace wring
