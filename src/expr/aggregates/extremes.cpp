// min() and max().
#include <mutex>
#include <optional>

#include "base/message.h"
#include "expr/aggregates/factories.h"
#include "expr/aggregates/kept_field.h"
#include "expr/aggregates/typed_aggregate.h"

namespace wring {
namespace {

// A column mixes numbers and text even if no single group does, so this looks at all groups and threads.
// It keeps the earliest value of each kind, so that the message does not depend on timing.
class MixtureWatch {
 public:
  // `kinds` are the bits of those among the fields.
  void see(const Field* fields, const Origins& origins, char mark, unsigned kinds) {
    const std::lock_guard lock(mutex_);
    for (const ValueKind kind : {ValueKind::number, ValueKind::text}) {
      std::optional<Witness>& witness = of(kind);
      if ((kinds & static_cast<unsigned>(kind)) == 0 || (witness && witness->ordinal <= origins.ordinal(0)))
        continue;
      const bool text = kind == ValueKind::text;
      size_t row = 0;
      while (fields[row].missing() || read_number(fields[row], mark).is_text() != text) ++row;
      if (witness && witness->ordinal < origins.ordinal(row)) continue;
      witness = {origins.ordinal(row), origins.place(row), show(fields[row].view())};
    }
  }

  void save(Saver& saver) const {
    for (const std::optional<Witness>* witness : {&number_, &text_}) {
      saver.plain(witness->has_value());
      if (!*witness) continue;
      saver.plain((*witness)->place);
      saver.text((*witness)->shown);
    }
  }

  // What other processes saved, in input order.
  void add(Loader& loader) {
    for (std::optional<Witness>* witness : {&number_, &text_}) {
      if (!loader.next<bool>()) continue;
      Witness saved{{}, loader.next<Place>(), {}};
      loader.text(saved.shown);
      if (!*witness) *witness = std::move(saved);
    }
  }

  void check(const char* function, const std::string& column) {
    const std::lock_guard lock(mutex_);
    if (!number_ || !text_) return;
    throw Error(
        "{0}{1} mixes numbers ({2}) and text ({3}), so it has no {4}; read it with missing= to skip such "
        "text, "
        "or use {4}(number({1})) or {4}(text({1}))",
        place_prefix(text_->place), printable(column), number_->shown, text_->shown, function);
  }

 private:
  struct Witness {
    Ordinal ordinal;
    Place place;
    std::string shown;
  };
  std::optional<Witness>& of(ValueKind kind) { return kind == ValueKind::text ? text_ : number_; }

  std::mutex mutex_;
  std::optional<Witness> number_;
  std::optional<Witness> text_;
};

struct Leader {
  uint64_t rank;  // From the start of its order key; the greater wins, and none is 0.
  KeptField value;

  void save(Buffer& out) const { value.save(out); }
};

class Extreme final : public TypedAggregate<Leader> {
 public:
  Extreme(ExprPtr argument, std::string name, End end, Mixture mixture)
      : TypedAggregate(std::move(argument), std::move(name)),
        lowest_(end == End::lowest),
        watch_(mixture == Mixture::stops && !by_bytes_ ? std::make_unique<MixtureWatch>() : nullptr) {}

  ColumnInfo info() const override { return renamed_argument(); }
  Type type() const override { return argument_->type(); }

  AggregateInput prepare(const Batch& batch, Arena& arena) const override {
    const Field* fields = argument_->fields(batch, arena);
    if (!by_bytes_) require_clear_mark(fields, batch.size, column_);
    return {.fields = fields};
  }

  void update(States states, const AggregateInput& input, const Origins& origins,
              Arena& heap) const override {
    unsigned kinds = 0;
    for (size_t i = 0; i < states.count; ++i) {
      const Field& field = input.fields[i];
      if (!field.missing()) kinds |= static_cast<unsigned>(offer(as_state(states[i]), field, heap));
    }
    if (watch_) watch_->see(input.fields, origins, mark(), kinds);
  }

  const char* merge(char* state, const char* saved, Arena& heap) const override {
    const Field field = KeptField::read(saved);
    if (!field.missing()) offer(as_state(state), field, heap);
    return saved;
  }

  void save_findings(Saver& saver) const override {
    if (watch_) watch_->save(saver);
  }
  void add_findings(Loader& loader) const override {
    if (watch_) watch_->add(loader);
  }
  void report_findings() const override {
    if (watch_) watch_->check(lowest_ ? "min" : "max", column_.name);
  }

  Column finish(States states, Arena& arena) const override {
    return results(states, arena, [&](const Leader& leader) { return leader.value.copy(arena); });
  }

 private:
  static constexpr size_t kShortField = 64;

  char mark() const { return column_.decimal.mark; }

  uint64_t key_prefix(char* key, const Field& field, ValueKind& kind) const {
    const char* end = by_bytes_ ? encode_bytes(key, field.view()) : encode_value(key, field, mark(), kind);
    return __builtin_bswap64(low_bytes(load<uint64_t>(key), std::min<size_t>(end - key, 8)));
  }

  uint64_t rank_of(const Field& field, ValueKind& kind) const {
    uint64_t prefix = 0;
    if (field.size <= kShortField) {
      char key[max_key_size(kShortField) + kPadding];
      prefix = key_prefix(key, field, kind);
    } else {
      prefix = key_prefix(Buffer(max_key_size(field.size)).data(), field, kind);
    }
    return (lowest_ ? ~prefix : prefix) | 1;
  }

  // Sort order, then bytes, then tags: a total order, so the result does not depend on who came first.
  bool wins_tie(const Field& field, ValueKind kind, const KeptField& leader) const {
    int order = field.view().compare(leader.view());
    if (kind == ValueKind::number && (order != 0 || field.tag != leader.tag())) {
      thread_local Buffer padded;
      padded.clear();
      padded.append(leader.view());
      const int by_value = compare_values(field, mark(), Field(padded.view(), leader.tag()), mark());
      if (by_value != 0) order = by_value;
    }
    if (order == 0) order = static_cast<int>(field.tag) - static_cast<int>(leader.tag());
    return lowest_ ? order < 0 : order > 0;
  }

  ValueKind offer(Leader& leader, const Field& field, Arena& heap) const {
    ValueKind kind = ValueKind::text;
    const uint64_t rank = rank_of(field, kind);
    if (rank > leader.rank || (rank == leader.rank && wins_tie(field, kind, leader.value))) {
      leader.rank = rank;
      leader.value.assign(field, heap);
    }
    return kind;
  }

  ColumnInfo column_ = argument_->info();
  bool by_bytes_ = argument_->type() == Type::text;
  bool lowest_;
  std::unique_ptr<MixtureWatch> watch_;
};

}  // namespace

AggregatePtr make_extreme(ExprPtr argument, std::string name, End end, Mixture mixture) {
  return std::make_shared<Extreme>(std::move(argument), std::move(name), end, mixture);
}

}  // namespace wring
