#pragma once

#include "exec/sorter.h"
#include "steps/summary/grouping.h"
#include "steps/summary/value_counts.h"

namespace wring {

// Records as a summary takes them in.
struct SummaryInput {
  std::span<const Field* const> keys;  // May be left out unless the layout reads them.
  const HashedKey* hashes;             // Of all keys together, if there are any.
  std::span<const AggregateInput> arguments;
  Origins origins;
};

// A partial summary. One thread at a time.
class GroupTables {
 public:
  GroupTables(const SummaryLayout& layout, size_t limit);

  // Whenever it holds more than its limit in bytes, it moves some to `lane`.
  void update(const SummaryInput& input, SortLane& lane, Arena& arena);
  // A grand total exists even without records.
  void ensure_totals();
  // Moves everything to the lane.
  void flush(SortLane& lane);

  size_t groups() const { return tables_.back().groups.size(); }  // By all keys.
  size_t size() const;                                            // Of all its tables.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Tables {
    KeyTable groups;
    std::vector<ValueCounts> values;  // For each aggregate that needs values.
    std::vector<Field> order_keys;    // Of the first groups, for their values' records.
  };

  const uint32_t* find_groups(size_t grouping, const SummaryInput& input, Arena& arena);
  void take_values(size_t grouping, const uint32_t* ids, const SummaryInput& input, SortLane& lane,
                   Arena& arena);
  size_t memory() const;
  void make_room(SortLane& lane);

  char* write_group_key(char* out, size_t grouping, size_t id);
  void add_order_keys(size_t grouping);
  void save_state(const char* row);
  void flush_states(size_t grouping, SortLane& lane);
  void flush_values(SortLane& lane);

  const SummaryLayout& layout_;
  size_t limit_;
  bool has_overflowed_ = false;
  std::vector<Tables> tables_;
  Arena heap_;

  Buffer saved_;
  std::vector<Field> key_fields_;
};

}  // namespace wring
