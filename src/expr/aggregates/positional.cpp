// first() and last().
#include "expr/aggregates/factories.h"
#include "expr/aggregates/kept_field.h"
#include "expr/aggregates/typed_aggregate.h"

namespace wring {
namespace {

template <End Wanted>
struct Positioned {
  Ordinal ordinal;
  KeptField value;

  void offer(const Field& field, Ordinal at, Arena& heap) {
    if (field.missing()) return;
    if (!value.missing() && (Wanted == End::lowest ? ordinal < at : at < ordinal)) return;
    ordinal = at;
    value.assign(field, heap);
  }
  void save(Buffer& out) const {
    value.save(out);
    out.commit(encode_count(encode_count(out.prepare(sizeof ordinal + 2), ordinal.sequence), ordinal.row));
  }
  const char* merge(const char* saved, Arena& heap) {
    const Field field = KeptField::read(saved);
    offer(field, Ordinal{decode_count(saved), decode_count(saved)}, heap);
    return saved;
  }
};

template <End Wanted>
class Positional final : public MergingAggregate<Positioned<Wanted>> {
 public:
  using MergingAggregate<Positioned<Wanted>>::MergingAggregate;

  ColumnInfo info() const override { return this->renamed_argument(); }
  Type type() const override { return this->argument_->type(); }

  void update(States states, const AggregateInput& input, const Origins& origins,
              Arena& heap) const override {
    for (size_t step = 0; step < states.count; ++step) {
      // Starting at the wanted end, a group's later candidates lose without being copied.
      const size_t i = Wanted == End::lowest ? step : states.count - 1 - step;
      this->as_state(states[i]).offer(input.fields[i], origins.ordinal(i), heap);
    }
  }
  Column finish(States states, Arena& arena) const override {
    return this->results(states, arena, [&](const auto& state) { return state.value.copy(arena); });
  }
};

}  // namespace

AggregatePtr make_positional(ExprPtr argument, std::string name, End end) {
  if (end == End::lowest)
    return std::make_shared<Positional<End::lowest>>(std::move(argument), std::move(name));
  return std::make_shared<Positional<End::highest>>(std::move(argument), std::move(name));
}

}  // namespace wring
