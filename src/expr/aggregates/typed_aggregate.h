#pragma once

#include <string>

#include "data/order_key.h"
#include "expr/aggregate.h"

namespace wring {

// What all aggregates share. `State` must be valid when zero-filled, and have save().
template <class State>
class TypedAggregate : public Aggregate {
  static_assert(sizeof(State) % 8 == 0 && alignof(State) <= 8);

 public:
  TypedAggregate(ExprPtr argument, std::string name)
      : argument_(std::move(argument)), name_(std::move(name)) {}

  size_t state_size() const final { return sizeof(State); }
  ColumnInfo info() const override { return {.name = name_, .tagged = true}; }
  Type type() const override { return Type::number; }

  AggregateInput prepare(const Batch& batch, Arena& arena) const override {
    return {.fields = argument_->fields(batch, arena)};
  }
  void save(const char* state, Buffer& out) const final { reinterpret_cast<const State*>(state)->save(out); }

 protected:
  static State& as_state(char* state) { return *reinterpret_cast<State*>(state); }

  // A column of result(state): Numbers or Fields.
  template <class Result>
  static Column results(States states, Arena& arena, Result result) {
    using Value = std::invoke_result_t<Result, const State&>;
    auto* values = arena.array<Value>(states.count);
    // Built in place: copying a value that was just written in parts stalls.
    for (size_t i = 0; i < states.count; ++i) new (values + i) Value(result(as_state(states[i])));
    return Column::of(values);
  }

  // The info() of an aggregate that returns one of its argument's fields.
  ColumnInfo renamed_argument() const {
    ColumnInfo column = argument_->info();
    column.name = name_;
    column.tagged |= argument_->type() != Type::field;
    return column;
  }

  ExprPtr argument_;
  std::string name_;
};

// For a `State` that also has merge().
template <class State>
class MergingAggregate : public TypedAggregate<State> {
 public:
  using TypedAggregate<State>::TypedAggregate;

  const char* merge(char* state, const char* saved, Arena& heap) const final {
    return this->as_state(state).merge(saved, heap);
  }
};

struct Counter {
  uint64_t count;

  void save(Buffer& out) const { out.commit(encode_count(out.prepare(sizeof count + 1), count)); }
  const char* merge(const char* saved, Arena& /*heap*/) {
    count += decode_count(saved);
    return saved;
  }
};

}  // namespace wring
