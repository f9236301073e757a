// All of a summary's hash tables. Any of them may take any record, since the sorter brings a group's states
// together again.
//
// While groups are few, each worker fills its own. Once they are many, that would store most groups once per
// worker, so records are dealt by their keys' hash to tables that all workers share. A worker that finds one
// of those busy for long falls back on its own.
#pragma once

#include <atomic>
#include <memory>

#include "exec/turnstile.h"
#include "steps/summary/group_tables.h"

namespace wring {

class SummaryTables {
 public:
  // Together they hold at most `memory` bytes, and move the rest to `sorter`.
  SummaryTables(const SummaryLayout& layout, size_t memory, Sorter& sorter);

  void update(const SummaryInput& input, Worker& worker);
  // Moves everything to the sorter.
  void flush();

 private:
  struct alignas(64) Slot {
    ClaimLock lock;
    std::unique_ptr<GroupTables> tables;
  };

  GroupTables& tables_in(Slot& slot) const;
  void deal(const SummaryInput& input, Worker& worker);
  SummaryInput selected(const SummaryInput& input, Rows rows, Arena& arena) const;

  const SummaryLayout& layout_;
  Sorter& sorter_;
  size_t workers_;
  size_t partitions_;        // A power of two, or none.
  std::vector<Slot> slots_;  // The workers' own, then the shared ones.
  size_t memory_;
  std::atomic<bool> deals_ = false;
};

}  // namespace wring
