// last, tail and sample keep the N records of each group that rank first, and then restore the input's order.
#include "exec/held_rows.h"
#include "exec/key_table.h"
#include "exec/ordinal.h"
#include "exec/sorting_operator.h"
#include "exec/turnstile.h"
#include "steps/parsers.h"

namespace wring {
namespace {

// A record's order key is `rank_size` bytes of the subclass's choosing, then its ordinal inverted.
class Select : public SortingOperator {
 public:
  Needs prune(const Needs& later) override {
    ranked_.set_columns(schema_, later);
    chosen_.set_columns(schema_, later);
    return later;
  }

  std::vector<Stage> stages() override {
    return {{&ranked_.sorter(), [this](Driver& driver) { choose(driver); }},
            {&chosen_.sorter(), [this](Driver& driver) { chosen_.emit(driver, *out_); }}};
  }

  std::string explain() const override { return "parallel; holds the records that it may keep"; }

 protected:
  Select(const Binding& binding, uint64_t count, size_t rank_size)
      : count_(count), ranked_(binding.memory / 2), chosen_(binding.memory / 2), rank_size_(rank_size) {
    schema_ = binding.input;
    ranked_.sorter().keep_per_group(count);
  }

  const Field* order_keys(const OrdinalKeys& ordinals, Rows rows, const uint64_t* ranks, Arena& arena) const {
    auto* keys = arena.array<Field>(rows.count);
    char* end = arena.text(rows.count * (rank_size_ + OrdinalKeys::kMaxSize));
    for (size_t i = 0; i < rows.count; ++i) {
      char* const begin = end;
      if (ranks != nullptr) store(begin, __builtin_bswap64(ranks[i]));
      end = ordinals.write(begin + rank_size_, rows[i]);
      invert_key(begin + rank_size_, end);
      keys[i] = Field(begin, end - begin);
    }
    return keys;
  }

  uint64_t count_;
  OrdinalCounter ordinals_;
  HeldRows ranked_;

 private:
  void choose(Driver& driver) {
    Turnstile turnstile;
    GroupTracker groups;
    ranked_.sorter().drain(driver, [&](const SortedMorsel& morsel, Worker& worker) {
      auto* kept = worker.arena.array<bool>(morsel.entries.size());
      in_order(turnstile, morsel.frame(), [&] {
        for (size_t i = 0; i < morsel.entries.size(); ++i) {
          prefetch_ahead(morsel.entries, i);
          kept[i] = groups.rank(morsel.entries[i].record()) < count_;
        }
      });
      for (size_t i = 0; i < morsel.entries.size(); ++i) {
        if (!kept[i]) continue;
        const std::string_view inverted = morsel.entries[i].record().after_group().substr(rank_size_);
        char ordinal[OrdinalKeys::kMaxSize + kPadding];
        invert_key(ordinal, copy_padded(ordinal, inverted.data(), inverted.size()));
        chosen_.add_stored({ordinal, inverted.size()}, morsel.entries[i].record(), worker);
      }
    });
  }

  HeldRows chosen_;
  size_t rank_size_;
};

class Last final : public Select {
 public:
  Last(const Binding& binding, uint64_t count, const ast::ColumnList& keys)
      : Select(binding, count, 0), keys_(resolve_columns(keys, binding.input)) {}

  Needs prune(const Needs& later) override {
    Needs needs = Select::prune(later);
    needs.add(keys_);
    return needs;
  }

  void consume(const Batch& batch, Worker& worker) override {
    const OrdinalKeys ordinals(ordinals_.count(batch, worker));
    if (worker.report_fault(batch)) return;
    Arena& arena = worker.arena;
    const Field* keys =
        combine_keys(key_columns(batch, keys_, schema_.decimal_mark, arena), batch.size, arena);
    const Rows rows = last_in_batch(keys, batch.size, worker);
    const Field* groups = nullptr;
    if (!keys_.empty())
      groups =
          group_keys(fields_of({.fields = keys, .rows = rows.list}, rows.count, arena), rows.count, arena);
    ranked_.add(batch.select(rows.list, rows.count, arena), groups,
                order_keys(ordinals, rows, nullptr, arena), worker);
  }

 private:
  struct Seen {
    KeyTable table{sizeof(uint64_t)};
  };

  // With few keys, this leaves little for the sorter.
  Rows last_in_batch(const Field* keys, size_t count, Worker& worker) {
    KeyTable& table = seen_[worker].table;
    table.clear();
    auto* ids = worker.arena.array<uint32_t>(count);
    table.insert(hash_keys(keys, count, worker.arena), count, ids);
    uint32_t* const end = worker.arena.array<uint32_t>(count) + count;
    uint32_t* first = end;
    for (size_t row = count; row-- > 0;) {
      auto& later = *reinterpret_cast<uint64_t*>(table.state(ids[row]));
      if (later++ < count_) *--first = static_cast<uint32_t>(row);
    }
    return {first, static_cast<size_t>(end - first)};
  }

  std::vector<size_t> keys_;
  PerWorker<Seen> seen_;
};

// A record's rank depends only on the seed and its number, never on blocks or threads.
class Sample final : public Select {
 public:
  Sample(const Binding& binding, uint64_t count, uint64_t seed)
      : Select(binding, count, sizeof(uint64_t)), seed_(mix(seed)) {}

  void consume(const Batch& batch, Worker& worker) override {
    const OrdinalKeys ordinals(ordinals_.count(batch, worker));
    uint64_t first = 0;
    in_order(turnstile_, batch, [&] { first = std::exchange(seen_, seen_ + batch.size); });
    if (worker.report_fault(batch)) return;
    auto* ranks = worker.arena.array<uint64_t>(batch.size);
    for (size_t i = 0; i < batch.size; ++i) ranks[i] = mix(seed_ + first + i);
    ranked_.add(batch, nullptr, order_keys(ordinals, {nullptr, batch.size}, ranks, worker.arena), worker);
  }

 private:
  // SplitMix64.
  static uint64_t mix(uint64_t value) {
    value = (value + 1) * 0x9E3779B97F4A7C15;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
  }

  uint64_t seed_;
  Turnstile turnstile_;
  uint64_t seen_ = 0;
};

}  // namespace

Step parse_last(Parser& parser, const Invocation& /*invocation*/) {
  const uint64_t count = parser.at_count() ? parser.count("a number of records") : 1;
  if (!parser.accept("by"))
    throw ProgramError(parser.next_span(), "expected by, as in last by key; without keys, use tail");
  return {
      .flow = Step::Flow::blocking, .holds_data = true, .bind = binder<Last>(count, parser.column_list())};
}

Step parse_tail(Parser& parser, const Invocation& /*invocation*/) {
  const uint64_t count = parser.count("a number of records");
  return {.flow = Step::Flow::blocking,
          .holds_data = true,
          .stays_local = "it counts records from the end",
          .bind = binder<Last>(count, ast::ColumnList())};
}

std::span<const OptionInfo> sample_options() {
  static constexpr OptionInfo kOptions[] = {
      {"seed", "N", "Chooses another sample; the same seed gives the same one."}};
  return kOptions;
}

Step parse_sample(Parser& parser, const Invocation& /*invocation*/) {
  const uint64_t count = parser.count("a number of records");
  const uint64_t seed = parser.options(sample_options()).count("seed").value_or(0);
  return {.flow = Step::Flow::blocking,
          .holds_data = true,
          .stays_local = "it numbers all records",
          .bind = binder<Sample>(count, seed)};
}

}  // namespace wring
