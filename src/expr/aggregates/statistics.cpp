#include <algorithm>
#include <cmath>

#include "base/message.h"
#include "expr/aggregates/compact_sum.h"
#include "expr/aggregates/factories.h"
#include "expr/aggregates/typed_aggregate.h"

namespace wring {
namespace {

// An aggregate of numbers, whose `State` has add().
template <class State>
class Numeric : public MergingAggregate<State> {
 public:
  using MergingAggregate<State>::MergingAggregate;

  AggregateInput prepare(const Batch& batch, Arena& arena) const override {
    return {.numbers = this->argument_->numbers(batch, arena)};
  }
  void update(States states, const AggregateInput& input, const Origins&, Arena& heap) const override {
    const Number* numbers = input.numbers;
    for (size_t i = 0; i < states.count; ++i) this->as_state(states[i]).add(numbers[i], heap);
  }

 protected:
  Number in_range(const Number& result) const {
    if (result.kind == Number::Kind::real && !std::isfinite(result.real_value())) {
      throw Error("{} is beyond the largest number, about 1.8e308; divide {} by a power of ten first",
                  printable(this->name_), printable(this->argument_->info().name));
    }
    return result;
  }
};

class Sum final : public Numeric<CompactSum> {
 public:
  using Numeric::Numeric;

  Column finish(States states, Arena& arena) const override {
    const Column totals = results(states, arena, [](const CompactSum& sum) { return sum.total(); });
    for (size_t i = 0; i < states.count; ++i) in_range(totals.numbers[i]);
    return totals;
  }
};

class Mean final : public Numeric<CompactSum> {
 public:
  using Numeric::Numeric;

  Column finish(States states, Arena& arena) const override {
    return results(states, arena, [](const CompactSum& sum) { return sum.mean(); });
  }
};

struct SumOrText {
  ExactSum sum;
  bool text;

  void add(const Number& value, Arena& heap) {
    text |= value.is_text();
    if (!text) sum.add(value, heap);
  }
  void save(Buffer& out) const {
    out.push_back(static_cast<char>(text));
    sum.save(out);
  }
  const char* merge(const char* saved, Arena& heap) {
    text |= *saved != 0;
    return sum.merge(saved + 1, heap);
  }
};

class MeanUnlessText final : public Numeric<SumOrText> {
 public:
  using Numeric::Numeric;

  AggregateInput prepare(const Batch& batch, Arena& arena) const override {
    bool any_text = false;
    return {.numbers = numbers_of(argument_->column(batch, arena), batch.size, mark_, arena, any_text)};
  }
  Column finish(States states, Arena& arena) const override {
    return results(states, arena,
                   [](const SumOrText& state) { return state.text ? Number() : state.sum.mean(); });
  }

 private:
  char mark_ = argument_->info().decimal.mark;
};

struct Moments {
  ExactSum sum;
  ExactSum squares;

  void add(const Number& value, Arena& heap) {
    sum.add(value, heap);
    squares.add_square(value, heap);
  }
  void save(Buffer& out) const {
    sum.save(out);
    squares.save(out);
  }
  const char* merge(const char* saved, Arena& heap) { return squares.merge(sum.merge(saved, heap), heap); }
};

template <bool Root>
class Spread final : public Numeric<Moments> {
 public:
  using Numeric::Numeric;

  Column finish(States states, Arena& arena) const override {
    return results(states, arena,
                   [this](const Moments& state) { return in_range(state.sum.spread(state.squares, Root)); });
  }
};

struct Ranking : Counter {
  uint64_t fed;
  ExactSum chosen;  // The one or two values whose mean is the result.

  void add(const Number& value, Arena& /*heap*/) { count += !value.missing(); }
};

// SAS's definition 5. With the values laid end to end along [0, count], each one long, it is the mean of
// those that touch the point count * fraction.
class Quantile final : public Numeric<Ranking> {
 public:
  Quantile(ExprPtr argument, std::string name, const Number& fraction)
      : Numeric(std::move(argument), std::move(name)),
        numerator_(fraction.low),
        denominator_(kPowersOfTen[fraction.scale]) {}

  // The fields always have '.' as their mark.
  AggregateInput prepare(const Batch& batch, Arena& arena) const override {
    AggregateInput input = Numeric::prepare(batch, arena);
    input.fields = fields_as_read_ ? argument_->fields(batch, arena)
                                   : fields_of(Column::of(input.numbers), batch.size, arena);
    return input;
  }

  bool needs_values() const override { return true; }
  void feed(char* state, const FedValue& value, Arena& heap) const override {
    Ranking& ranking = as_state(state);
    const UInt128 point = UInt128{ranking.count} * numerator_;
    const UInt128 begin = UInt128{ranking.fed} * denominator_;
    ranking.fed += value.records;
    if (begin > point || point > UInt128{ranking.fed} * denominator_) return;
    // Records with the same text may differ in their tags, so only the text counts.
    ranking.chosen.add(read_number(Field(value.field.view()), '.'), heap);
  }

  Column finish(States states, Arena& arena) const override {
    return results(states, arena, [](const Ranking& ranking) { return ranking.chosen.mean(); });
  }

 private:
  uint64_t numerator_;
  uint64_t denominator_;
  bool fields_as_read_ = argument_->type() == Type::field && argument_->info().decimal.mark == '.';
};

}  // namespace

AggregatePtr make_sum(ExprPtr argument, std::string name) {
  return std::make_shared<Sum>(std::move(argument), std::move(name));
}

AggregatePtr make_mean(ExprPtr argument, std::string name) {
  return std::make_shared<Mean>(std::move(argument), std::move(name));
}

AggregatePtr make_mean_unless_text(ExprPtr argument, std::string name) {
  return std::make_shared<MeanUnlessText>(std::move(argument), std::move(name));
}

AggregatePtr make_var(ExprPtr argument, std::string name) {
  return std::make_shared<Spread<false>>(std::move(argument), std::move(name));
}

AggregatePtr make_std(ExprPtr argument, std::string name) {
  return std::make_shared<Spread<true>>(std::move(argument), std::move(name));
}

AggregatePtr make_quantile(ExprPtr argument, std::string name, const Number& fraction) {
  return std::make_shared<Quantile>(std::move(argument), std::move(name), fraction);
}

}  // namespace wring
