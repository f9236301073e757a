#include "steps/across/keyed_scan.h"
#include "steps/parsers.h"

namespace wring {
namespace {

// As row_number(), but it stops counting past the limit, so that a known key's state is only read and stays
// in every core's cache.
class CountUpTo final : public KeyedFunction {
 public:
  explicit CountUpTo(uint64_t limit) : limit_(limit) {}
  size_t state_size() const override { return sizeof(uint64_t); }
  ColumnInfo info() const override { return {.name = "first", .tagged = true}; }
  bool is_numeric() const override { return true; }

  void apply(const Call& call) const override {
    for (size_t i = 0, count = call.count; i < count; ++i) {
      auto& seen = *reinterpret_cast<uint64_t*>(call.states[i]);
      const uint64_t number = seen + 1;
      if (number <= limit_) seen = number;
      call.numbers[i] = Number::integer(static_cast<int64_t>(number));
    }
  }

 private:
  uint64_t limit_;
};

// Numbers each key's records, and routes them by their number.
class First final : public KeyedScan {
 public:
  First(const Binding& binding, uint64_t count, const ast::ColumnList& keys, bool has_else)
      : KeyedScan(binding, keys,
                  [count](const Scope& /*scope*/) { return std::make_unique<CountUpTo>(count); }),
        count_(count) {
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
