#include "steps/across/keyed_scan.h"

#include "steps/in_parts.h"

namespace wring {
namespace {

// Records that are held carry their ordinal's key as a last column, so that selections keep it.
Batch with_last_column(const Batch& batch, const Field* fields, Arena& arena) {
  const std::span<Column> columns = batch.widened(1, arena);
  columns.back() = Column::of(fields);
  return batch.with_columns(columns);
}

const Field* last_column(const Batch& batch, Arena& arena) {
  return batch.fields(batch.columns.size() - 1, arena);
}

}  // namespace

KeyedScan::KeyedScan(const Binding& binding, const ast::ColumnList& keys, const MakeFunction& make)
    : width_(binding.input.size()),
      keys_(resolve_columns(keys, binding.input)),
      used_(width_),
      function_(make({binding.input, used_})),
      with_value_(binding.input),
      table_limit_(binding.memory / 2),
      distributed_(binding.distributed),
      table_(function_->state_size()),
      table_is_full_(distributed_),
      waiting_(binding.memory / 4),
      computed_(binding.memory / 4) {
  with_value_.columns.push_back(function_->info());
  schema_ = with_value_;
}

void KeyedScan::keep_first(uint64_t records) {
  kept_per_key_ = records;
  waiting_.sorter().keep_per_group(records);
  table_is_full_ = false;  // Even a part of the input shows which records cannot be among the first.
}

Needs KeyedScan::prune(const Needs& later) {
  Needs computed = later;
  computed.columns.resize(width_ + 1, true);
  computed_.set_columns(with_value_, computed);

  Needs needs{used_, later.places || std::find(used_.begin(), used_.end(), true) != used_.end()};
  needs.add(later.columns);
  Schema input = with_value_;
  input.columns.pop_back();
  waiting_.set_columns(input, needs);
  needs.add(keys_);
  return needs;
}

std::string KeyedScan::explain() const {
  if (keys_.empty()) return "in input order, as each record depends on those before";
  return "hashes keys in parallel, and looks them up in input order; spills if the keys outgrow its memory";
}

Batch KeyedScan::compute(const Batch& batch, KeyedFunction::Input input, char* const* states, Arena& arena,
                         Arena& heap) const {
  const bool numeric = function_->is_numeric();
  auto* numbers = numeric ? arena.array<Number>(batch.size) : nullptr;
  auto* fields = numeric ? nullptr : arena.array<Field>(batch.size);
  const std::span<Column> columns = batch.widened(1, arena);
  columns.back() = {.fields = fields, .numbers = numbers};
  if (columns.size() > width_ + 1) std::swap(columns[width_], columns.back());
  Batch result = batch.with_columns(columns);
  try {
    function_->apply({input, batch.size, states, fields, numbers, arena, heap});
  } catch (const RowError& error) {
    cut_at(result, error);
  }
  return result;
}

Batch KeyedScan::compute_known(const Batch& batch, const HashedKey* keys, Batch& unknown, Arena& arena) {
  auto* ids = arena.array<uint32_t>(batch.size);
  auto* found = arena.array<uint8_t>(batch.size);
  table_.find(keys, batch.size, ids);
  for (size_t i = 0; i < batch.size; ++i) found[i] = ids[i] != KeyTable::kAbsent ? 1 : 0;
  const size_t count = std::remove(ids, ids + batch.size, KeyTable::kAbsent) - ids;
  unknown = batch.filter(found, 0, arena);
  const Batch known = batch.filter(found, 1, arena);
  return compute(known, function_->prepare(known, arena), table_.states(ids, count, arena), arena, heap_);
}

void KeyedScan::check_memory() {
  if (!keys_.empty() && table_.memory() + 2 * heap_.used() > table_limit_) table_is_full_ = true;
  if (heap_.used() > table_limit_ + 4 * kMiB) {
    throw Error("the earlier values that {} needs do not fit in memory; raise --memory",
                function_->info().name);
  }
}

void KeyedScan::consume(const Batch& input, Worker& worker) {
  evaluate_in_parts(
      input, worker.arena, [&](const Batch& batch) { return function_->prepare(batch, worker.arena); },
      [&](const Batch& batch, KeyedFunction::Input prepared) { scan(batch, prepared, worker); });
}

void KeyedScan::scan(Batch batch, KeyedFunction::Input prepared, Worker& worker) {
  Arena& arena = worker.arena;
  const OrdinalKeys ordinals(ordinals_.count(batch, worker));
  const HashedKey* keys =
      hash_keys(combine_keys(key_columns(batch, keys_, schema_.decimal_mark, arena), batch.size, arena),
                batch.size, arena);

  bool holds = false;
  Batch computed;
  Batch unknown;
  in_order(turnstile_, batch, [&] {
    if (has_fault_) batch = emptied(batch);
    holds = table_is_full_ || distributed_;
    if (holds) batch = with_last_column(batch, ordinals.fields(batch.size, arena), arena);
    if (table_is_full_) {
      computed = compute_known(batch, keys, unknown, arena);
    } else {
      auto* ids = arena.array<uint32_t>(batch.size);
      table_.insert(keys, batch.size, ids);
      computed = compute(batch, prepared, table_.states(ids, batch.size, arena), arena, heap_);
    }
    check_memory();
    // The function's own error has no place among the unknown keys' records, so it cannot wait.
    if (holds && computed.fault && (distributed_ || computed.fault != batch.fault))
      worker.report_fault(computed);
    if (holds && computed.fault) {
      fault_ = computed.fault;
      has_fault_ = true;
    }
  });
  if (!holds)
    return in_parts_by_column(computed, width_, arena, [&](const Batch& part) { deliver(part, worker); });

  hold_waiting(unknown, worker);
  if (distributed_) {
    hold_waiting(thinned(computed, arena), worker);
  } else {
    hold_computed(computed, worker);
  }
  deliver(emptied(computed).with_columns(computed.columns.first(width_ + 1)), worker);
}

const uint8_t* KeyedScan::at_most(const Batch& batch, uint64_t limit, Arena& arena) const {
  bool any_text = false;
  const Number* values = numbers_of(batch.columns[width_], batch.size, '.', arena, any_text);
  auto* flags = arena.array<uint8_t>(batch.size);
  for (size_t i = 0, count = batch.size; i < count; ++i)
    flags[i] = static_cast<uint64_t>(values[i].low) <= limit ? 1 : 0;
  return flags;
}

Batch KeyedScan::thinned(const Batch& batch, Arena& arena) const {
  return kept_per_key_ == kUnlimited ? batch : batch.filter(at_most(batch, kept_per_key_, arena), 1, arena);
}

void KeyedScan::hold_waiting(const Batch& batch, Worker& worker) {
  if (batch.size == 0) return;
  Arena& arena = worker.arena;
  const Field* keys = combine_keys(key_columns(batch, keys_, schema_.decimal_mark, arena), batch.size, arena);
  waiting_.add(batch, group_keys(keys, batch.size, arena), last_column(batch, arena), worker);
}

void KeyedScan::hold_computed(const Batch& batch, Worker& worker) {
  in_parts_by_column(thinned(batch, worker.arena), width_, worker.arena, [&](const Batch& kept) {
    computed_.add(kept, nullptr, last_column(kept, worker.arena), worker);
  });
}

void KeyedScan::compute_waiting(Driver& driver) {
  table_ = KeyTable();
  heap_ = Arena();
  waiting_.sorter().set_memory(table_limit_);
  computed_.sorter().set_memory(table_limit_);
  Turnstile turnstile;
  GroupTracker groups;
  // A batch's last key may go on in the next batch, so its state and heap outlive it.
  char* state = nullptr;
  const auto compute_batch = [&](const Batch& batch, std::span<const SortEntry> entries, Worker& worker) {
    Arena& arena = worker.arena;
    auto* ordinals = arena.array<Field>(batch.size);
    for (size_t i = 0; i < batch.size; ++i) ordinals[i] = Field(entries[i].record().after_group());
    const Batch numbered = with_last_column(batch, ordinals, arena);
    auto* states = arena.array<char*>(batch.size);
    std::vector<Batch> parts;
    in_order(turnstile, batch, [&] {
      size_t first_new = batch.size;
      size_t last_new = 0;
      for (size_t i = 0; i < batch.size; ++i) {
        const bool starts = groups.rank(entries[i].record()) == 0;
        if (starts) first_new = std::min(first_new, last_new = i);
        states[i] = starts ? arena.zeroed(function_->state_size()) : i == 0 ? state : states[i - 1];
      }
      const auto compute_rows = [&](size_t begin, size_t end, Arena& heap) {
        const Batch part = numbered.slice(begin, end, arena);
        parts.push_back(compute(part, function_->prepare(part, arena), states + begin, arena, heap));
      };
      compute_rows(0, first_new, heap_);
      if (first_new == batch.size) return;
      compute_rows(first_new, last_new, arena);
      heap_.clear_and_trim();
      state = heap_.zeroed(function_->state_size());
      std::fill(states + last_new, states + batch.size, state);
      compute_rows(last_new, batch.size, heap_);
    });
    for (const Batch& part : parts) {
      if (worker.report_fault(part)) break;
      hold_computed(part, worker);
    }
  };
  waiting_.sorter().drain(driver, [&](const SortedMorsel& morsel, Worker& worker) {
    waiting_.decode(morsel, worker,
                    [&](const Batch& batch, auto entries) { compute_batch(batch, entries, worker); });
  });
}

void KeyedScan::emit_computed(Driver& driver) {
  heap_ = Arena();
  struct Delivery final : Consumer {
    KeyedScan* scan;
    explicit Delivery(KeyedScan* owner) : scan(owner) {}
    void consume(const Batch& batch, Worker& worker) override { scan->deliver(batch, worker); }
    bool wants_more() const override { return scan->Operator::wants_more(); }
  } delivery(this);
  computed_.sorter().set_memory(2 * table_limit_);
  computed_.emit(driver, delivery, fault_);
}

std::vector<SortingOperator::Stage> KeyedScan::stages() {
  if (!table_is_full_ && !distributed_) return {};
  return {{&waiting_.sorter(), [this](Driver& driver) { compute_waiting(driver); }},
          {&computed_.sorter(), [this](Driver& driver) { emit_computed(driver); }}};
}

}  // namespace wring
