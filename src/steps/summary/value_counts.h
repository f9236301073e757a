#pragma once

#include "exec/key_table.h"

namespace wring {

// How many records had each value in each group, for an aggregate that needs every value.
//
// Where values hardly repeat, counting them only adds a table's cost to that of sorting them. So the table
// is put to a trial, and after failing one it is left out for a while, until a longer trial.
class ValueCounts {
 public:
  struct Entry {
    uint32_t group;
    Field value;
    uint64_t records;
  };

  // True if the next `records` are to be sorted uncounted.
  bool passes_over(size_t records);
  // Missing values are left out.
  void add(const uint32_t* groups, const Field* values, size_t count, Arena& arena);

  size_t size() const { return table_.size(); }
  size_t memory() const { return table_.memory(); }
  Entry entry(size_t id) const;
  KeyTable& table() { return table_; }
  // With `frees`, its memory too.
  void clear(bool frees);

 private:
  struct Count {
    uint64_t records : 56;
    uint64_t tag : 8;
  };

  static constexpr uint64_t kShortestTrial = 16384;

  void end_trial();

  KeyTable table_{sizeof(Count)};
  uint64_t added_ = 0;
  uint64_t trial_size_ = kShortestTrial;
  uint64_t left_to_pass_ = 0;
};

}  // namespace wring
