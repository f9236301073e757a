#include "exec/held_rows.h"
#include "exec/sorting_operator.h"
#include "steps/in_parts.h"
#include "steps/parsers.h"
#include "steps/sort_keys.h"

namespace wring {
namespace {

struct SortTerm {
  ast::Expr value;
  bool descending;
};

// Every key ends with the record's ordinal, so the sort is stable, and without terms it keeps the order.
class Sort final : public SortingOperator {
 public:
  Sort(const Binding& binding, const std::vector<SortTerm>& terms)
      : used_(binding.input.size()), has_terms_(!terms.empty()), rows_(binding.memory) {
    schema_ = binding.input;
    for (const auto& [value, descending] : terms) {
      if (!names_several_columns(value)) {
        keys_.add(compile(value, {schema_, used_}), descending);
        continue;
      }
      for (const size_t index : resolve_columns({value}, schema_)) {
        used_[index] = true;
        keys_.add(column_expr(index, schema_[index]), descending);
      }
    }
  }

  Needs prune(const Needs& later) override {
    rows_.set_columns(schema_, later);
    Needs needs{used_, later.places || has_terms_};
    needs.add(later.columns);
    return needs;
  }

  void limit_output(uint64_t records) override {
    rows_.sorter().keep_per_group(records);
    limit_ = records;
  }

  void consume(const Batch& input, Worker& worker) override {
    evaluate_in_parts(
        input, worker.arena,
        [&](const Batch& batch) {
          const OrdinalKeys ordinals(ordinals_.peek(batch, worker));
          return keys_.encode(batch, &ordinals, worker.arena);
        },
        [&](const Batch& batch, const Field* keys) {
          ordinals_.count(batch, worker);
          if (!worker.report_fault(batch)) rows_.add(batch, nullptr, keys, worker);
        });
  }

  void save_findings(Saver& saver) const override { keys_.save_kinds(saver); }
  void add_findings(Loader& loader) override { keys_.add_kinds(loader); }
  void report_findings() const override { keys_.note_mixed_keys(); }

  std::vector<Stage> stages() override {
    return {{&rows_.sorter(), [this](Driver& driver) { rows_.emit(driver, *out_); }}};
  }

  std::string explain() const override {
    if (limit_) return fmt::format("parallel; keeps only the top {}", *limit_);
    return "parallel; holds the records, and spills when its memory is full";
  }

 private:
  std::vector<bool> used_;
  bool has_terms_;
  std::optional<uint64_t> limit_;
  SortKeys keys_;
  OrdinalCounter ordinals_;
  HeldRows rows_;
};

Step sort_step(std::vector<SortTerm> terms) {
  return {.flow = Step::Flow::blocking, .holds_data = true, .bind = binder<Sort>(std::move(terms))};
}

}  // namespace

Step parse_sort(Parser& parser, const Invocation& /*invocation*/) {
  // `sort by x` is what SAS and SQL users type; `by` alone, or before a comma or direction, is a column.
  if (parser.peek("by") && parser.remaining() > 1 && !parser.peek(",", 1) && !parser.peek("desc", 1)) {
    throw ProgramError(parser.next_span(), "sort takes its keys directly, as in sort region, amount desc");
  }
  std::vector<SortTerm> terms;
  do {
    if (parser.peek("-") && parser.remaining() > 2 && !parser.peek(",", 2) && !parser.peek("desc", 2) &&
        (parser.peek("f", 1) || parser.peek("r", 1) || parser.peek("n", 1) || parser.peek("nr", 1))) {
      throw ProgramError(parser.next_span(), "sort has no flags; write sort region, amount desc");
    }
    ast::Expr value = parser.expression();
    if (value.kind == ast::Expr::Kind::string || value.kind == ast::Expr::Kind::number ||
        value.kind == ast::Expr::Kind::parameter) {
      throw ProgramError(value.span,
                         "this is a constant, which orders nothing; name a column, bare or in `backticks`");
    }
    const bool descending = parser.accept("desc");
    if (!descending) parser.accept("asc");
    terms.push_back({std::move(value), descending});
  } while (parser.accept(","));
  return sort_step(std::move(terms));
}

Step hold_step(std::string label) {
  Step step = sort_step({});
  step.label = std::move(label);
  return step;
}

}  // namespace wring
