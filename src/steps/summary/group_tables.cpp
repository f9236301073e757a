#include "steps/summary/group_tables.h"

#include "data/order_key.h"

namespace wring {
namespace {

// A value table's state.
struct ValueCount {
  uint64_t records : 56;
  uint64_t tag : 8;
};

constexpr size_t kCountKeySize = 9;
constexpr size_t kForgetEvery = 1 << 16;

size_t max_group_key_size(std::string_view key, size_t keys) {
  return kCountKeySize + 2 * (max_key_size(key.size()) + keys * max_key_size(0));
}

}  // namespace

GroupTables::GroupTables(const SummaryLayout& layout, size_t limit, SortLane& lane)
    : layout_(layout), limit_(limit), lane_(lane), key_fields_(layout.key_columns.size()) {
  for (size_t i = 0; i < layout.groupings.size(); ++i) {
    tables_.push_back({KeyTable(layout.row_size), {}});
    for (size_t v = 0; v < layout.value_aggregates.size(); ++v)
      tables_.back().values.emplace_back(sizeof(ValueCount));
  }
}

void GroupTables::update(const Batch& batch, std::span<const Field* const> keys,
                         std::span<const AggregateInput> inputs, Ordinal first, Arena& arena) {
  const size_t count = batch.size;
  for (size_t g = 0; g < tables_.size(); ++g) {
    const Arena::Scope scope(arena);
    const std::vector<size_t>& used_keys = layout_.groupings[g].keys;
    KeyTable& groups = tables_[g].groups;
    auto* ids = arena.array<uint32_t>(count);
    if (used_keys.empty()) {
      ensure_totals();
      std::fill_n(ids, count, 0);
    } else {
      const std::span columns(arena.array<const Field*>(used_keys.size()), used_keys.size());
      for (size_t k = 0; k < columns.size(); ++k) columns[k] = keys[used_keys[k]];
      groups.insert(hash_keys(combine_keys(columns, count, arena), count, arena), count, ids);
    }
    char* const* rows = groups.states(ids, count, arena);

    for (const size_t key : used_keys) {
      if (!layout_.key_infos[key].tagged) continue;
      for (size_t i = 0; i < count; ++i) {
        char& tag = rows[i][layout_.tags_offset + key];
        tag = std::max(tag, static_cast<char>(keys[key][i].tag));
      }
    }
    for (size_t a = 0; a < inputs.size(); ++a) {
      layout_.aggregates[a]->update({rows, layout_.offsets[a], count}, inputs[a], batch, first, heap_);
    }
    for (size_t v = 0; v < layout_.value_aggregates.size(); ++v) {
      count_values(tables_[g].values[v], ids, inputs[layout_.value_aggregates[v]].fields, count, arena);
    }
    // Adding up all tables takes longer than a few records do.
    if (count > tables_.size() / 8 || g + 1 == tables_.size()) make_room();
  }
}

void GroupTables::count_values(KeyTable& table, const uint32_t* group_ids, const Field* values, size_t count,
                               Arena& arena) {
  const Arena::Scope scope(arena);
  size_t bytes = count * sizeof(uint32_t);
  for (size_t i = 0; i < count; ++i) bytes += values[i].size;
  auto* keys = arena.array<Field>(count);
  char* end = arena.text(bytes);
  size_t present = 0;
  for (size_t i = 0; i < count; ++i) {
    char* const begin =
        std::exchange(end, copy_padded(store(end, group_ids[i]), values[i].data, values[i].size));
    keys[present] = Field(begin, end - begin, values[i].tag);
    present += values[i].missing() ? 0 : 1;
  }
  auto* ids = arena.array<uint32_t>(present);
  table.insert(hash_keys(keys, present, arena), present, ids);
  for (size_t i = 0; i < present; ++i) {
    auto& value = *reinterpret_cast<ValueCount*>(table.state(ids[i]));
    value = {value.records + uint64_t{1}, std::max<uint8_t>(value.tag, static_cast<uint8_t>(keys[i].tag))};
  }
}

void GroupTables::ensure_totals() {
  KeyTable& totals = tables_[0].groups;
  if (!layout_.groupings[0].keys.empty() || totals.size() > 0) return;
  const HashedKey empty{};
  uint32_t id = 0;
  totals.insert(&empty, 1, &id);
}

size_t GroupTables::groups() const {
  size_t count = 0;
  for (const Tables& tables : tables_) {
    count += tables.groups.size();
    for (const KeyTable& values : tables.values) count += values.size();
  }
  return count;
}

size_t GroupTables::memory() const {
  size_t bytes = heap_.used();
  for (const Tables& tables : tables_) {
    bytes += tables.groups.memory();
    for (const KeyTable& values : tables.values) bytes += values.memory();
  }
  return bytes;
}

char* GroupTables::write_group_key(char* out, size_t grouping, size_t id) {
  const KeyTable& groups = tables_[grouping].groups;
  const std::vector<size_t>& keys = layout_.groupings[grouping].keys;
  if (layout_.keys_name_grouping()) out = encode_count(out, grouping);
  split_key(groups.key(id), std::span(key_fields_).first(keys.size()));
  for (size_t k = 0; k < keys.size(); ++k) {
    if (layout_.tag_count > 0) {
      respelled_.clear();
      key_fields_[k] = layout_.tagged_key(key_fields_[k], keys[k], groups.state(id), respelled_);
    }
    ValueKind kind{};
    out = encode_group_value(out, key_fields_[k], layout_.key_infos[keys[k]].decimal.mark, kind);
  }
  return out;
}

void GroupTables::flush_states(size_t grouping, SortLane& lane) {
  KeyTable& groups = tables_[grouping].groups;
  for (size_t id = 0; id < groups.size(); ++id) {
    if (id % kForgetEvery == kForgetEvery - 1) groups.forget_before(id);
    const char* const row = groups.state(id);
    saved_.resize(0);
    if (layout_.tag_count > 0) saved_.append({row + layout_.tags_offset, layout_.tag_count});
    for (size_t a = 0; a < layout_.aggregates.size(); ++a)
      layout_.aggregates[a]->save(row + layout_.offsets[a], saved_);

    const std::string_view key = groups.key(id);
    char* const begin = lane.begin(max_group_key_size(key, key_fields_.size()) + 2 * kCountKeySize +
                                   key.size() + saved_.size());
    char* const group_end = write_group_key(begin, grouping, id);
    char* const key_end = layout_.value_aggregates.empty() ? group_end : store(group_end, uint8_t{0});
    char* const states = copy_padded(encode_count(key_end, key.size()), key.data(), key.size());
    lane.commit(group_end, key_end, copy_padded(states, saved_.data(), saved_.size()));
  }
}

void GroupTables::flush_values(size_t grouping, size_t value_index, SortLane& lane) {
  KeyTable& values = tables_[grouping].values[value_index];
  const size_t aggregate = layout_.value_aggregates[value_index];
  const char mark = layout_.aggregates[aggregate]->info().decimal.mark;
  for (size_t id = 0; id < values.size(); ++id) {
    if (id % kForgetEvery == kForgetEvery - 1) values.forget_before(id);
    const std::string_view key = values.key(id);
    const auto group = load<uint32_t>(key.data());
    const auto count = load<ValueCount>(values.state(id));
    const Field value(key.substr(sizeof group), static_cast<Tag>(count.tag));

    const size_t key_room = max_group_key_size(tables_[grouping].groups.key(group), key_fields_.size());
    char* const begin = lane.begin(key_room + 2 * kCountKeySize + 3 * max_key_size(value.size));
    char* const group_end = write_group_key(begin, grouping, group);
    ValueKind kind{};
    char* const key_end = encode_group_value(encode_count(group_end, aggregate), value, mark, kind);
    char* const text = store(encode_count(key_end, count.records), value.tag);
    lane.commit(group_end, key_end, copy_padded(text, value.data, value.size));
  }
}

// Many tables cannot all keep the memory that each had at its largest.
void GroupTables::empty(KeyTable& table, size_t state_size) const {
  constexpr size_t kMostReused = 4;
  if (tables_.size() * (1 + layout_.value_aggregates.size()) <= kMostReused) return table.clear();
  table = KeyTable(state_size);
}

void GroupTables::flush_all_values() {
  for (size_t g = 0; g < tables_.size(); ++g) {
    for (size_t v = 0; v < tables_[g].values.size(); ++v) {
      flush_values(g, v, lane_);
      empty(tables_[g].values[v], sizeof(ValueCount));
    }
  }
}

// States stay where they can, since all the copies of one must later be in memory together.
void GroupTables::make_room() {
  if (memory() <= limit_) return;
  flush_all_values();
  if (memory() > limit_ / 2 && groups() > tables_.size()) flush();
}

void GroupTables::flush() {
  flush_all_values();
  for (size_t g = 0; g < tables_.size(); ++g) {
    flush_states(g, lane_);
    empty(tables_[g].groups, layout_.row_size);
  }
  heap_.clear();
}

}  // namespace wring
