#include "steps/across/running.h"

#include <unordered_map>

#include "base/message.h"
#include "data/arithmetic.h"
#include "data/order_key.h"
#include "expr/aggregates/kept_field.h"

namespace wring {
namespace {

template <class State>
class Stateful : public KeyedFunction {
 public:
  explicit Stateful(ExprPtr value = nullptr) : value_(std::move(value)) {}
  size_t state_size() const final { return sizeof(State); }
  ColumnInfo info() const override { return value_->info(); }
  Input prepare(const Batch& batch, Arena& arena) const override {
    return {value_ != nullptr ? value_->fields(batch, arena) : nullptr};
  }

 protected:
  static State& state(const Call& call, size_t row) { return *reinterpret_cast<State*>(call.states[row]); }

  ExprPtr value_;
};

class RowNumber final : public Stateful<int64_t> {
 public:
  ColumnInfo info() const override { return {.name = "row_number()", .tagged = true}; }
  bool is_numeric() const override { return true; }
  void apply(const Call& call) const override {
    for (size_t i = 0, count = call.count; i < count; ++i)
      call.numbers[i] = Number::integer(++state(call, i));
  }
};

class IsFirst final : public Stateful<int64_t> {
 public:
  ColumnInfo info() const override { return {.name = "is_first()", .tagged = true}; }
  void apply(const Call& call) const override {
    for (size_t i = 0; i < call.count; ++i) call.fields[i] = truth(std::exchange(state(call, i), 1) == 0);
  }
};

// The ring grows with the key's records, up to the distance.
struct Ring {
  KeptField* values;
  uint64_t size;
  uint64_t oldest;
};

class Lag final : public Stateful<Ring> {
 public:
  Lag(ExprPtr value, uint64_t distance) : Stateful(std::move(value)), distance_(distance) {}

  void apply(const Call& call) const override {
    for (size_t i = 0; i < call.count; ++i) {
      Ring& ring = state(call, i);
      KeptField& slot = ring.size < distance_ ? extend(ring, call.heap) : ring.values[ring.oldest++];
      if (ring.oldest == distance_) ring.oldest = 0;
      call.fields[i] = slot.copy(call.arena);
      slot.assign(call.input.fields[i], call.heap);
    }
  }

 private:
  static KeptField& extend(Ring& ring, Arena& heap) {
    if (ring.size == 0 || std::has_single_bit(ring.size)) {
      auto* larger = heap.array<KeptField>(std::max<uint64_t>(2 * ring.size, 1));
      std::copy_n(ring.values, ring.size, larger);
      ring.values = larger;
    }
    return ring.values[ring.size++] = {};
  }

  uint64_t distance_;
};

// Copies of a batch's kept values. A long one is copied once, however many records repeat it.
class SharedCopies {
 public:
  Field of(const KeptField& kept, Arena& arena) {
    constexpr size_t kLongestRepeated = 128;
    if (kept.view().size() <= kLongestRepeated) return kept.copy(arena);
    const auto [copy, is_new] = copies_.try_emplace(&kept);
    if (is_new) copy->second = kept.copy(arena);
    return copy->second;
  }
  void replace(KeptField& kept, const Field& field, Arena& heap) {
    if (!copies_.empty()) copies_.erase(&kept);
    kept.assign(field, heap);
  }

 private:
  std::unordered_map<const KeptField*, Field> copies_;
};

class Fill final : public Stateful<KeptField> {
 public:
  using Stateful::Stateful;
  void apply(const Call& call) const override {
    SharedCopies copies;
    for (size_t i = 0; i < call.count; ++i) {
      const Field& field = call.input.fields[i];
      if (!field.missing()) copies.replace(state(call, i), field, call.heap);
      call.fields[i] = field.missing() ? copies.of(state(call, i), call.arena) : field;
    }
  }
};

class Cumsum final : public Stateful<Number> {
 public:
  using Stateful::Stateful;
  ColumnInfo info() const override { return {.name = value_->info().name, .tagged = true}; }
  bool is_numeric() const override { return true; }
  Input prepare(const Batch& batch, Arena& arena) const override {
    return {nullptr, value_->numbers(batch, arena)};
  }

  void apply(const Call& call) const override {
    size_t i = 0;
    try {
      for (; i < call.count; ++i) {
        Number& total = state(call, i);
        const Number& value = call.input.numbers[i];
        if (!value.missing()) total = total.missing() ? value : add(total, value);
        call.numbers[i] = total;
      }
    } catch (const OutOfRange&) {
      throw RowError(i, "the running total of {} is too large for a number", printable(value_->info().name));
    }
  }
};

struct Best {
  KeptField field;
  Number number;
};

class CumulativeExtreme final : public Stateful<Best> {
 public:
  CumulativeExtreme(ExprPtr value, bool greatest)
      : Stateful(std::move(value)), info_(value_->info()), sign_(greatest ? 1 : -1) {}

  Input prepare(const Batch& batch, Arena& arena) const override {
    const Field* fields = value_->fields(batch, arena);
    auto* numbers = arena.array<Number>(batch.size);
    if (value_->type() == Type::text) {
      std::fill_n(numbers, batch.size, Number{.kind = Number::Kind::text});
    } else {
      require_clear_mark(fields, batch.size, info_);
      read_numbers(fields, batch.size, info_.decimal.mark, numbers);
    }
    return {fields, numbers};
  }

  void apply(const Call& call) const override {
    SharedCopies copies;
    for (size_t i = 0; i < call.count; ++i) {
      Best& best = state(call, i);
      const Field& field = call.input.fields[i];
      const Number& number = call.input.numbers[i];
      if (!field.missing() && !number.missing() &&
          (best.field.missing() || beats(field, number, best, i, call.arena))) {
        copies.replace(best.field, field, call.heap);
        best.number = number;
      }
      call.fields[i] = copies.of(best.field, call.arena);
    }
  }

 private:
  bool beats(const Field& field, const Number& number, const Best& best, size_t row, Arena& arena) const {
    if (number.is_text() != best.number.is_text()) {
      throw RowError(
          row,
          "{0} mixes numbers and text ({1}, {2}); use missing= or number({0}), or text({0}) to compare bytes",
          printable(info_.name), show(best.field.view()), show(field.view()));
    }
    int order = number.is_text() ? field.view().compare(best.field.view()) : compare(number, best.number);
    // Texts of over 38 digits may differ where their doubles do not.
    if (order == 0 && (number.kind == Number::Kind::real || best.number.kind == Number::Kind::real)) {
      const Arena::Scope scope(arena);
      order = compare_values(field, info_.decimal.mark, best.field.copy(arena), info_.decimal.mark);
    }
    return sign_ > 0 ? order > 0 : order < 0;
  }

  ColumnInfo info_;
  int sign_;
};

class TogetherCheck final : public Stateful<int64_t> {
 public:
  TogetherCheck(ExprPtr row_number, std::string caller, ExprPtr first_key)
      : Stateful(std::move(first_key)), row_number_(std::move(row_number)), caller_(std::move(caller)) {}

  Input prepare(const Batch& batch, Arena& arena) const override {
    return {value_->fields(batch, arena), row_number_->numbers(batch, arena)};
  }

  void apply(const Call& call) const override {
    for (size_t i = 0; i < call.count; ++i) {
      const int64_t row = call.input.numbers[i].low;
      const int64_t previous = std::exchange(state(call, i), row);
      if (previous != 0 && previous != row - 1) {
        throw RowError(
            i, "{} needs each key's records together, but {} {} comes back here; sort by the key first",
            caller_, printable(value_->info().name), show(call.input.fields[i].view()));
      }
      call.fields[i] = Field();
    }
  }

 private:
  ExprPtr row_number_;
  std::string caller_;
};

}  // namespace

Field truth(bool value) {
  static constexpr char kWords[9 + kPadding] = "truefalse";
  return value ? Field(kWords, 4, Tag::literal) : Field(kWords + 4, 5, Tag::literal);
}

KeyedFunctionPtr make_row_number() { return std::make_unique<RowNumber>(); }
KeyedFunctionPtr make_is_first() { return std::make_unique<IsFirst>(); }
KeyedFunctionPtr make_lag(ExprPtr value, uint64_t distance) {
  return std::make_unique<Lag>(std::move(value), distance);
}
KeyedFunctionPtr make_fill(ExprPtr value) { return std::make_unique<Fill>(std::move(value)); }
KeyedFunctionPtr make_cumsum(ExprPtr value) { return std::make_unique<Cumsum>(std::move(value)); }

KeyedFunctionPtr make_cumulative_extreme(ExprPtr value, bool greatest) {
  return std::make_unique<CumulativeExtreme>(std::move(value), greatest);
}

KeyedFunctionPtr make_together_check(ExprPtr row_number, std::string caller, ExprPtr first_key) {
  return std::make_unique<TogetherCheck>(std::move(row_number), std::move(caller), std::move(first_key));
}

}  // namespace wring
