#include "expr/aggregates/factories.h"
#include "expr/aggregates/typed_aggregate.h"

namespace wring {
namespace {

class Counting : public MergingAggregate<Counter> {
 public:
  using MergingAggregate::MergingAggregate;

  Column finish(States states, Arena& arena) const final {
    return results(states, arena, [](const Counter& state) { return Number::integer(state.count); });
  }
};

class RecordCount final : public Counting {
 public:
  using Counting::Counting;

  AggregateInput prepare(const Batch&, Arena&) const override { return {}; }
  void update(States states, const AggregateInput&, const Origins&, Arena&) const override {
    for (size_t i = 0; i < states.count; ++i) ++as_state(states[i]).count;
  }
};

template <bool Missing>
class ValueCount final : public Counting {
 public:
  using Counting::Counting;

  AggregateInput prepare(const Batch& batch, Arena& arena) const override {
    if (argument_->type() == Type::number) return {.numbers = argument_->numbers(batch, arena)};
    return Counting::prepare(batch, arena);
  }
  void update(States states, const AggregateInput& input, const Origins&, Arena&) const override {
    const auto count = [states](const auto* values) {
      for (size_t i = 0; i < states.count; ++i) as_state(states[i]).count += values[i].missing() == Missing;
    };
    input.numbers != nullptr ? count(input.numbers) : count(input.fields);
  }
};

class Distinct final : public Counting {
 public:
  using Counting::Counting;

  void update(States, const AggregateInput&, const Origins&, Arena&) const override {}
  bool needs_values() const override { return true; }
  void feed(char* state, const FedValue& value, Arena&) const override {
    as_state(state).count += value.is_new;
  }
};

}  // namespace

AggregatePtr make_record_count(std::string name) {
  return std::make_shared<RecordCount>(nullptr, std::move(name));
}

AggregatePtr make_count(ExprPtr argument, std::string name) {
  return std::make_shared<ValueCount<false>>(std::move(argument), std::move(name));
}

AggregatePtr make_missing(ExprPtr argument, std::string name) {
  return std::make_shared<ValueCount<true>>(std::move(argument), std::move(name));
}

AggregatePtr make_distinct(ExprPtr argument, std::string name) {
  return std::make_shared<Distinct>(std::move(argument), std::move(name));
}

}  // namespace wring
