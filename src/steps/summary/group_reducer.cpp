#include "steps/summary/group_reducer.h"

#include "data/order_key.h"
#include "exec/key_table.h"

namespace wring {

inline GroupReducer::Group GroupReducer::start_group(SortRecord record, Arena& heap) const {
  const char* key = record.payload().data();
  const size_t size = decode_count(key);
  return {record.group(), {key, size}, heap.zeroed(layout_.row_size)};
}

void GroupReducer::merge_states(const Group& group, SortRecord record, Arena& heap) const {
  const char* at = record.payload().data();
  const size_t key_size = decode_count(at);
  at += key_size;
  for (char& tag : std::span(group.row + layout_.tags_offset, layout_.tag_count)) tag = std::max(tag, *at++);
  for (size_t a = 0; a < layout_.aggregates.size(); ++a) {
    at = layout_.aggregates[a]->merge(group.row + layout_.offsets[a], at, heap);
  }
}

// Several tables may have counted the same value. Returns how many records that took.
size_t GroupReducer::feed_value(const Group& group, std::span<const SortEntry> entries, Arena& heap) const {
  Field value;
  uint64_t records = 0;
  size_t taken = 0;
  do {
    const std::string_view payload = entries[taken].record().payload();
    const char* at = payload.data();
    records += decode_count(at);
    value = Field(at + 1, payload.end() - at - 1, std::max(value.tag, static_cast<Tag>(*at)));
  } while (++taken < entries.size() && entries[taken].same_key(entries[0]));
  const char* aggregate_key = entries[0].record().after_group().data();
  const size_t a = decode_count(aggregate_key);
  layout_.aggregates[a]->feed(group.row + layout_.offsets[a], value, records, heap);
  return taken;
}

// Absorbs records for as long as they are the group's, and returns the rest.
GroupReducer::Entries GroupReducer::absorb(const Group& group, Entries entries, Arena& heap) const {
  const SortEntry first = entries[0];
  const bool has_values = !layout_.value_aggregates.empty();
  do {
    prefetch_ahead(entries, 0);
    size_t taken = 1;
    if (has_values && entries[0].record().after_group().size() > 1) {
      taken = feed_value(group, entries, heap);
    } else {
      merge_states(group, entries[0].record(), heap);
    }
    entries = entries.subspan(taken);
  } while (!entries.empty() &&
           (has_values ? entries[0].record().group() == group.order_key : entries[0].same_key(first)));
  return entries;
}

GroupReducer::Group* GroupReducer::absorb_whole_groups(Entries entries, Group* out, Arena& heap) const {
  for (; !entries.empty(); ++out) {
    *out = start_group(entries[0].record(), heap);
    entries = absorb(*out, entries, heap);
  }
  return out;
}

GroupReducer::OpenGroup GroupReducer::open_group(Entries entries) const {
  OpenGroup open{{}, std::make_unique<Arena>()};
  open.group = start_group(SortRecord(open.heap->copy(entries[0].record().bytes()).data()), *open.heap);
  absorb(open.group, entries, *open.heap);
  return open;
}

// Only the morsel's first group can have begun earlier, so only it waits for its turn. `groups` has room for
// two more before it.
std::span<const GroupReducer::Group> GroupReducer::absorb_with_values(const SortedMorsel& morsel,
                                                                      Group* groups, Worker& worker) {
  const Entries entries = morsel.entries;
  if (entries.empty()) return {};
  const auto group_of = [](const SortEntry& entry) { return entry.record().group(); };
  const auto first_end = std::partition_point(entries.begin(), entries.end(), [&](const SortEntry& entry) {
    return group_of(entry) == group_of(entries.front());
  });
  const auto last_begin = std::partition_point(first_end, entries.end(), [&](const SortEntry& entry) {
    return group_of(entry) != group_of(entries.back());
  });
  const Entries first(entries.begin(), first_end);
  Group* begin = groups;
  Group* end = absorb_whole_groups({first_end, last_begin}, groups, worker.arena);
  OpenGroup last = last_begin != entries.end() ? open_group({last_begin, entries.end()}) : OpenGroup();
  for (size_t i = 0; i < first.size(); ++i) prefetch_ahead(first, i);

  Closed& closed = closed_[worker];
  closed.clear();
  in_order(turnstile_, morsel.frame(), [&] {
    if (open_.heap != nullptr && open_.group.order_key == group_of(first[0])) {
      absorb(open_.group, first, *open_.heap);
    } else {
      closed.push_back(std::exchange(open_, open_group(first)));
    }
    if (last.heap == nullptr) return;
    closed.push_back(std::exchange(open_, std::move(last)));
  });
  for (auto group = closed.rbegin(); group != closed.rend(); ++group) {
    if (group->heap != nullptr) *--begin = group->group;
  }
  if (morsel.final) *end++ = open_.group;
  return {begin, end};
}

Batch GroupReducer::finish(std::span<const Group> groups, const Batch& frame, Arena& arena) const {
  const size_t count = groups.size();
  const size_t keys = layout_.key_columns.size();
  const std::span<Column> columns = make_columns(1 + keys + layout_.aggregates.size(), arena);
  auto* types = arena.array<Number>(count);
  auto* key_fields = arena.array<Field>(keys * count);
  auto* parts = arena.array<Field>(keys);
  auto* rows = arena.array<char*>(count);
  if (layout_.groupings.size() > 1) std::fill_n(key_fields, keys * count, Field());
  for (size_t i = 0; i < count; ++i) {
    const char* order_key = groups[i].order_key.data();
    const Grouping& grouping = layout_.groupings[layout_.keys_name_grouping() ? decode_count(order_key) : 0];
    types[i] = Number::integer(static_cast<int64_t>(grouping.type));
    rows[i] = groups[i].row;
    split_key(groups[i].key, {parts, grouping.keys.size()});
    for (size_t k = 0; k < grouping.keys.size(); ++k) {
      if (layout_.tag_count > 0) parts[k] = layout_.tagged_key(parts[k], grouping.keys[k], rows[i], arena);
      key_fields[grouping.keys[k] * count + i] = parts[k];
    }
  }
  columns[0] = Column::of(types);
  for (size_t k = 0; k < keys; ++k) columns[1 + k] = Column::of(key_fields + k * count);
  for (size_t a = 0; a < layout_.aggregates.size(); ++a) {
    columns[1 + keys + a] = layout_.aggregates[a]->finish({rows, layout_.offsets[a], count}, arena);
  }
  Batch batch = frame.with_columns(columns);
  batch.size = count;
  return batch;
}

Batch GroupReducer::reduce(const SortedMorsel& morsel, Worker& worker) {
  Group* const room = worker.arena.array<Group>(morsel.entries.size() + 3) + 2;
  const std::span<const Group> groups =
      layout_.value_aggregates.empty()
          ? std::span<const Group>(room, absorb_whole_groups(morsel.entries, room, worker.arena))
          : absorb_with_values(morsel, room, worker);
  return finish(groups, morsel.frame(), worker.arena);
}

}  // namespace wring
