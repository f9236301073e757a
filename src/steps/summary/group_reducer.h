#pragma once

#include "exec/sorter.h"
#include "exec/turnstile.h"
#include "steps/summary/grouping.h"

namespace wring {

// Turns sorted state and value records into finished groups.
class GroupReducer {
 public:
  explicit GroupReducer(const SummaryLayout& layout) : layout_(layout) {}

  // The columns are the grouping's type, the keys and the aggregates.
  void reduce(const SortedMorsel& morsel, Worker& worker, const std::function<void(Batch)>& take);

 private:
  struct Group {
    std::string_view order_key;
    std::string_view key;
    char* row = nullptr;
  };
  // A group may span morsels, so the last group of each gets a heap of its own, and moves on with it.
  struct OpenGroup {
    Group group;
    std::unique_ptr<Arena> heap;
    std::string last_key;
  };

  using Closed = std::vector<OpenGroup>;
  using Entries = std::span<const SortEntry>;

  Group start_group(SortRecord record, Arena& heap) const;
  void merge_states(const Group& group, SortRecord record, Arena& heap) const;
  void feed_value(const Group& group, SortRecord record, bool is_new, Arena& heap) const;
  Entries absorb(const Group& group, Entries entries, bool first_is_new, Arena& heap) const;
  Group* absorb_whole_groups(Entries entries, Group* out, Arena& heap) const;
  OpenGroup open_group(Entries entries) const;
  std::span<const Group> absorb_morsel(const SortedMorsel& morsel, Group* groups, Closed& closed,
                                       Worker& worker);
  Batch finish(std::span<const Group> groups, const Batch& frame, Arena& arena) const;

  const SummaryLayout& layout_;
  Turnstile turnstile_;
  OpenGroup open_;
};

}  // namespace wring
