#include "steps/across/running.h"
#include "steps/parsers.h"

namespace wring {
namespace {

// Numbers each key's records, and routes them by their number.
class First final : public KeyedScan {
 public:
  First(const Binding& binding, uint64_t count, const ast::ColumnList& keys, bool has_else)
      : KeyedScan(binding, keys, [](const Scope& /*scope*/) { return make_row_number(); }), count_(count) {
    schema_ = binding.input;
    if (!has_else) keep_first(count);
  }

 private:
  void deliver(const Batch& numbered, Worker& worker) override {
    route(numbered.with_columns(numbered.columns.first(width_)), at_most(numbered, count_, worker.arena),
          worker);
  }

  uint64_t count_;
};

}  // namespace

Step parse_first(Parser& parser, const Invocation& /*invocation*/) {
  const uint64_t count = parser.at_count() ? parser.count("a number of records") : 1;
  if (!parser.accept("by"))
    throw ProgramError(parser.next_span(), "expected by, as in first by key; without keys, use head");
  const ast::ColumnList keys = parser.column_list();
  Step step{.holds_data = true, .else_path = parse_else(parser)};
  step.bind = binder<First>(count, keys, step.else_path.has_value());
  return step;
}

}  // namespace wring
