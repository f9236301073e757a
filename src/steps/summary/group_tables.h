#pragma once

#include "exec/key_table.h"
#include "exec/sorter.h"
#include "steps/summary/grouping.h"

namespace wring {

// One worker's partial summary.
class GroupTables {
 public:
  // Whenever it holds more than `limit` bytes, it moves some to `lane`.
  GroupTables(const SummaryLayout& layout, size_t limit, SortLane& lane);

  void update(const Batch& batch, std::span<const Field* const> keys, std::span<const AggregateInput> inputs,
              Ordinal first, Arena& arena);
  // A grand total exists even without records.
  void ensure_totals();

  size_t groups() const;
  // Moves everything to the sorter.
  void flush();

 private:
  struct Tables {
    KeyTable groups;
    // For each aggregate that needs values: the records per group id and value.
    std::vector<KeyTable> values;
  };

  size_t memory() const;
  void make_room();
  void empty(KeyTable& table, size_t state_size) const;
  void flush_all_values();
  void count_values(KeyTable& table, const uint32_t* group_ids, const Field* values, size_t count,
                    Arena& arena);
  char* write_group_key(char* out, size_t grouping, size_t id);
  void flush_states(size_t grouping, SortLane& lane);
  void flush_values(size_t grouping, size_t value_index, SortLane& lane);

  const SummaryLayout& layout_;
  size_t limit_;
  SortLane& lane_;
  std::vector<Tables> tables_;
  Arena heap_;
  Arena respelled_;
  Buffer saved_;
  std::vector<Field> key_fields_;
};

}  // namespace wring
