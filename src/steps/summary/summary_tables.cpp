#include "steps/summary/summary_tables.h"

#include <bit>

#include "data/gather.h"

namespace wring {
namespace {

// More than there are workers, so that one is nearly always free, but few enough to get long stretches of a
// batch.
size_t partition_count(size_t workers, const SummaryLayout& layout) {
  constexpr size_t kMost = 32;
  const bool gains = workers > 1 && !layout.key_columns.empty() && !layout.has_many_tables();
  return !gains ? 0 : std::min(std::bit_ceil(2 * workers), kMost);
}

}  // namespace

SummaryTables::SummaryTables(const SummaryLayout& layout, size_t memory, Sorter& sorter)
    : layout_(layout),
      sorter_(sorter),
      workers_(worker_count()),
      partitions_(partition_count(workers_, layout)),
      slots_(workers_ + partitions_),
      memory_(memory) {}

GroupTables& SummaryTables::tables_in(Slot& slot) const {
  if (slot.tables == nullptr) slot.tables = std::make_unique<GroupTables>(layout_, memory_ / slots_.size());
  return *slot.tables;
}

void SummaryTables::update(const SummaryInput& input, Worker& worker) {
  constexpr size_t kManyGroups = 32768;
  if (deals_) return deal(input, worker);
  GroupTables& own = tables_in(slots_[worker.index]);
  own.update(input, sorter_.lane(worker.index), worker.arena);
  if (partitions_ > 0 && (own.groups() > kManyGroups || own.has_overflowed())) deals_ = true;
}

SummaryInput SummaryTables::selected(const SummaryInput& input, Rows rows, Arena& arena) const {
  const std::span keys(arena.array<const Field*>(input.keys.size()),
                       layout_.reads_key_columns() ? input.keys.size() : 0);
  for (size_t k = 0; k < keys.size(); ++k) keys[k] = gather(input.keys[k], rows.list, rows.count, arena);
  const std::span arguments(arena.array<AggregateInput>(input.arguments.size()), input.arguments.size());
  for (size_t a = 0; a < arguments.size(); ++a) {
    arguments[a] = {gather(input.arguments[a].fields, rows.list, rows.count, arena),
                    gather(input.arguments[a].numbers, rows.list, rows.count, arena)};
  }
  return {keys,
          gather(input.hashes, rows.list, rows.count, arena),
          arguments,
          {input.origins.batch, input.origins.first, rows}};
}

void SummaryTables::deal(const SummaryInput& input, Worker& worker) {
  Arena& arena = worker.arena;
  const Arena::Scope scope(arena);
  const size_t count = input.origins.rows.count;
  const size_t mask = partitions_ - 1;
  auto* const lists = arena.array<uint32_t>(partitions_ * count);
  auto* const sizes = arena.array<size_t>(partitions_);
  std::fill_n(sizes, partitions_, 0);
  for (uint32_t row = 0; row < count; ++row) {
    const size_t partition = input.hashes[row].hash & mask;
    lists[partition * count + sizes[partition]++] = row;
  }

  // The first round passes over the busy ones.
  for (const bool is_last_round : {false, true}) {
    for (size_t step = 0; step < partitions_; ++step) {
      const size_t partition = (worker.index * partitions_ / workers_ + step) & mask;
      if (sizes[partition] == 0) continue;
      Slot& shared = slots_[workers_ + partition];
      const bool is_locked = is_last_round ? shared.lock.try_lock_briefly() : shared.lock.try_lock();
      if (!is_locked && !is_last_round) continue;
      const auto lock =
          is_locked ? std::unique_lock(shared.lock, std::adopt_lock) : std::unique_lock<ClaimLock>();
      const Arena::Scope part_scope(arena);
      const Rows rows{lists + partition * count, std::exchange(sizes[partition], 0)};
      tables_in(is_locked ? shared : slots_[worker.index])
          .update(selected(input, rows, arena), sorter_.lane(worker.index), arena);
    }
  }
}

void SummaryTables::flush() {
  constexpr size_t kWorthThreads = 4096;
  GroupTables& first = tables_in(slots_[0]);
  first.ensure_totals();
  const size_t threads = deals_ || first.size() > kWorthThreads ? workers_ : 1;
  in_parallel(threads, [&](size_t thread) {
    for (size_t index = thread; index < slots_.size(); index += threads) {
      if (slots_[index].tables != nullptr) slots_[index].tables->flush(sorter_.lane(thread));
      slots_[index].tables.reset();
    }
  });
}

}  // namespace wring
