// What the two halves of a summary share. Workers aggregate into hash tables and move the states, whenever a
// table fills and at the end, into a sorter. Reading the sorter back brings each group's states together, in
// key order.
//
// A state record is  [grouping][keys' order keys][0]  [key size][key][key tags][saved states]
// A value record is  [grouping][keys' order keys][aggregate][value's order key]  [records][tag][value]
// The grouping is left out if there is only one and it has keys, and the 0 if no aggregate needs values.
#pragma once

#include <vector>

#include "data/decimal_marks.h"
#include "expr/aggregate.h"

namespace wring {

// One set of keys to group by. A plain summary has one; a rollup or cube has several.
struct Grouping {
  uint64_t type;             // A bit per key in use; the last key is bit 0.
  std::vector<size_t> keys;  // Positions among the summary's keys.
};

struct SummaryLayout {
  std::vector<size_t> key_columns;
  std::vector<ColumnInfo> key_infos;
  std::vector<Grouping> groupings;
  std::vector<AggregatePtr> aggregates;
  char decimal_mark = '.';  // Of computed numbers in the tables' keys.

  std::vector<size_t> offsets;           // Of each aggregate's state in a group's row.
  std::vector<size_t> value_aggregates;  // Those that need every value,
  std::vector<char> value_marks;         // and those values' decimal marks.
  size_t tags_offset = 0;                // Where the row keeps the keys' tags,
  size_t tag_count = 0;                  // if any key has them.
  size_t row_size = 0;

  // Once the keys and aggregates are known.
  void lay_out() {
    for (size_t i = 0; i < aggregates.size(); ++i) {
      offsets.push_back(std::exchange(row_size, row_size + aggregates[i]->state_size()));
      if (!aggregates[i]->needs_values()) continue;
      value_aggregates.push_back(i);
      value_marks.push_back(aggregates[i]->info().decimal.mark);
    }
    for (const ColumnInfo& key : key_infos) tag_count = key.tagged ? key_infos.size() : tag_count;
    tags_offset = std::exchange(row_size, row_size + (tag_count + 7) / 8 * 8);
  }

  // Key number `key` of the group whose row this is, as it came in.
  Field tagged_key(Field field, size_t key, const char* row, Arena& arena) const {
    field.tag = static_cast<Tag>(row[tags_offset + key]);
    return with_decimal_mark(field, decimal_mark, '.', arena);
  }

  // By the key's bytes alone: tables may have seen different tags, and must still agree on its order.
  char ordering_mark(const Field& field, size_t key) const {
    const bool may_be_respelled = key_infos[key].tagged && decimal_mark != '.' &&
                                  field.view().find(decimal_mark) != std::string_view::npos;
    return may_be_respelled ? decimal_mark : key_infos[key].decimal.mark;
  }

  // Each takes some memory even when it is nearly empty.
  bool has_many_tables() const {
    constexpr size_t kFew = 4;
    return groupings.size() * (1 + value_aggregates.size()) > kFew;
  }
  // Beside the hash of all together.
  bool reads_key_columns() const { return groupings.size() > 1 || tag_count > 0; }
  bool keys_name_grouping() const { return groupings.size() > 1 || key_columns.empty(); }
};

}  // namespace wring
