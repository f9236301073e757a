#include "steps/summary/group_tables.h"

#include <array>

#include "base/resident.h"
#include "data/order_key.h"

namespace wring {
namespace {

constexpr size_t kCountKeySize = 9;

size_t max_group_key_size(std::string_view key, size_t keys) {
  return kCountKeySize + 2 * (max_key_size(key.size()) + keys * max_key_size(0));
}

// Writes one aggregate's value records.
class ValueWriter {
 public:
  ValueWriter(const SummaryLayout& layout, size_t value_index, const Field* order_keys, SortLane& lane)
      : aggregate_(layout.value_aggregates[value_index]),
        mark_(layout.value_marks[value_index]),
        order_keys_(order_keys),
        lane_(lane) {}

  void add(const ValueCounts::Entry& entry) const {
    const Field& group = order_keys_[entry.group];
    const Field& value = entry.value;
    char* const begin = lane_.begin(group.size + 2 * kCountKeySize + 3 * max_key_size(value.size));
    char* const group_end = copy_padded(begin, group.data, group.size);
    ValueKind kind{};
    char* const key_end = encode_group_value(encode_count(group_end, aggregate_), value, mark_, kind);
    char* const text = store(encode_count(key_end, entry.records), value.tag);
    lane_.commit(group_end, key_end, copy_padded(text, value.data, value.size));
  }

 private:
  size_t aggregate_;
  char mark_;
  const Field* order_keys_;
  SortLane& lane_;
};

}  // namespace

GroupTables::GroupTables(const SummaryLayout& layout, size_t limit)
    : layout_(layout), limit_(limit), key_fields_(layout.key_columns.size()) {
  for (size_t i = 0; i < layout.groupings.size(); ++i)
    tables_.push_back(
        {KeyTable(layout.row_size), std::vector<ValueCounts>(layout.value_aggregates.size()), {}});
}

const uint32_t* GroupTables::find_groups(size_t grouping, const SummaryInput& input, Arena& arena) {
  const size_t count = input.origins.rows.count;
  const std::vector<size_t>& keys = layout_.groupings[grouping].keys;
  auto* ids = arena.array<uint32_t>(count);
  if (keys.empty()) {
    ensure_totals();
    std::fill_n(ids, count, 0);
    return ids;
  }
  const HashedKey* hashes = input.hashes;
  if (keys.size() < layout_.key_columns.size()) {
    const std::span columns(arena.array<const Field*>(keys.size()), keys.size());
    for (size_t k = 0; k < columns.size(); ++k) columns[k] = input.keys[keys[k]];
    hashes = hash_keys(combine_keys(columns, count, arena), count, arena);
  }
  tables_[grouping].groups.insert(hashes, count, ids);
  return ids;
}

void GroupTables::update(const SummaryInput& input, SortLane& lane, Arena& arena) {
  const size_t count = input.origins.rows.count;
  for (size_t g = 0, unchecked = 0; g < tables_.size(); ++g) {
    const Arena::Scope scope(arena);
    const uint32_t* ids = find_groups(g, input, arena);
    char* const* rows = tables_[g].groups.states(ids, count, arena);
    for (const size_t key : layout_.groupings[g].keys) {
      if (!layout_.key_infos[key].tagged) continue;
      for (size_t i = 0; i < count; ++i) {
        char& tag = rows[i][layout_.tags_offset + key];
        tag = std::max(tag, static_cast<char>(input.keys[key][i].tag));
      }
    }
    for (size_t a = 0; a < input.arguments.size(); ++a)
      layout_.aggregates[a]->update({rows, layout_.offsets[a], count}, input.arguments[a], input.origins,
                                    heap_);
    take_values(g, ids, input, lane, arena);
    // Adding up all tables takes longer than a few records do.
    unchecked += count;
    if (unchecked <= tables_.size() / 8 && g + 1 < tables_.size()) continue;
    make_room(lane);
    unchecked = 0;
  }
}

void GroupTables::take_values(size_t grouping, const uint32_t* ids, const SummaryInput& input, SortLane& lane,
                              Arena& arena) {
  const size_t count = input.origins.rows.count;
  Tables& tables = tables_[grouping];
  for (size_t v = 0; v < tables.values.size(); ++v) {
    const Field* values = input.arguments[layout_.value_aggregates[v]].fields;
    if (!tables.values[v].passes_over(count)) {
      tables.values[v].add(ids, values, count, arena);
      continue;
    }
    add_order_keys(grouping);
    const ValueWriter writer(layout_, v, tables.order_keys.data(), lane);
    for (size_t i = 0; i < count; ++i) {
      if (!values[i].missing()) writer.add({ids[i], values[i], 1});
    }
  }
}

void GroupTables::ensure_totals() {
  KeyTable& totals = tables_[0].groups;
  if (!layout_.groupings[0].keys.empty() || totals.size() > 0) return;
  const HashedKey empty{};
  uint32_t id = 0;
  totals.insert(&empty, 1, &id);
}

size_t GroupTables::size() const {
  size_t count = 0;
  for (const Tables& tables : tables_) {
    count += tables.groups.size();
    for (const ValueCounts& values : tables.values) count += values.size();
  }
  return count;
}

size_t GroupTables::memory() const {
  size_t bytes = heap_.used();
  for (const Tables& tables : tables_) {
    bytes += tables.groups.memory() + tables.order_keys.size() * sizeof(Field);
    for (const ValueCounts& values : tables.values) bytes += values.memory();
  }
  return bytes;
}

inline char* GroupTables::write_group_key(char* out, size_t grouping, size_t id) {
  const KeyTable& groups = tables_[grouping].groups;
  const std::vector<size_t>& keys = layout_.groupings[grouping].keys;
  if (layout_.keys_name_grouping()) out = encode_count(out, grouping);
  split_key(groups.key(id), std::span(key_fields_).first(keys.size()));
  for (size_t k = 0; k < keys.size(); ++k) {
    ValueKind kind{};
    out = encode_group_value(out, key_fields_[k], layout_.ordering_mark(key_fields_[k], keys[k]), kind);
  }
  return out;
}

void GroupTables::save_state(const char* row) {
  if (layout_.tag_count > 0) saved_.append({row + layout_.tags_offset, layout_.tag_count});
  for (size_t a = 0; a < layout_.aggregates.size(); ++a)
    layout_.aggregates[a]->save(row + layout_.offsets[a], saved_);
}

// A few states are saved before any is copied, as reading what was just stored in parts stalls.
void GroupTables::flush_states(size_t grouping, SortLane& lane) {
  constexpr size_t kMostAhead = 64;
  KeyTable& groups = tables_[grouping].groups;
  for (size_t first = 0, count = 0; first < groups.size(); first += count) {
    groups.forget_before(first);
    std::array<size_t, kMostAhead + 1> starts{};
    saved_.resize(0);
    for (count = 0; count < std::min(kMostAhead, groups.size() - first) && saved_.size() < 16 * kKiB;) {
      save_state(groups.state(first + count));
      starts[++count] = saved_.size();
    }
    require_room_for_copies(saved_.size(), 1);
    for (size_t i = 0; i < count; ++i) {
      const std::string_view key = groups.key(first + i);
      const size_t size = starts[i + 1] - starts[i];
      char* const begin =
          lane.begin(max_group_key_size(key, key_fields_.size()) + 2 * kCountKeySize + key.size() + size);
      char* const group_end = write_group_key(begin, grouping, first + i);
      char* const key_end = layout_.value_aggregates.empty() ? group_end : store(group_end, uint8_t{0});
      char* const states = copy_padded(encode_count(key_end, key.size()), key.data(), key.size());
      lane.commit(group_end, key_end, copy_padded(states, saved_.data() + starts[i], size));
    }
  }
}

void GroupTables::add_order_keys(size_t grouping) {
  Tables& tables = tables_[grouping];
  for (size_t id = tables.order_keys.size(); id < tables.groups.size(); ++id) {
    char* const begin = heap_.text(max_group_key_size(tables.groups.key(id), key_fields_.size()));
    char* const end = write_group_key(begin, grouping, id);
    heap_.shrink_to(end);
    tables.order_keys.emplace_back(begin, end - begin);
  }
}

void GroupTables::flush_values(SortLane& lane) {
  for (size_t g = 0; g < tables_.size(); ++g) {
    for (size_t v = 0; v < tables_[g].values.size(); ++v) {
      add_order_keys(g);
      const ValueWriter writer(layout_, v, tables_[g].order_keys.data(), lane);
      ValueCounts& values = tables_[g].values[v];
      for (size_t id = 0; id < values.size(); ++id) {
        values.table().forget_before(id);
        writer.add(values.entry(id));
      }
      values.clear(layout_.has_many_tables());
    }
  }
}

// Values go first, since states are likelier to be met again.
void GroupTables::make_room(SortLane& lane) {
  if (memory() <= limit_) return;
  flush_values(lane);
  // A lone group would be back at once, but every table cannot keep one that is huge.
  const bool keeps_lone_group = size() <= tables_.size() && (key_fields_.empty() || !is_oversized(memory()));
  if (memory() <= limit_ / 2 || keeps_lone_group) return;
  has_overflowed_ = true;
  flush(lane);
}

void GroupTables::flush(SortLane& lane) {
  flush_values(lane);
  for (size_t g = 0; g < tables_.size(); ++g) {
    flush_states(g, lane);
    tables_[g].groups.clear(layout_.has_many_tables());
    tables_[g].order_keys = std::vector<Field>();
  }
  heap_.clear_and_trim();
  if (is_oversized(saved_.capacity())) saved_ = Buffer();
  lane.spill_if_oversized();
}

}  // namespace wring
