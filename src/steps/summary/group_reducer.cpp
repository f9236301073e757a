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

inline void GroupReducer::feed_value(const Group& group, SortRecord record, bool is_new, Arena& heap) const {
  const char* at = record.payload().data();
  const uint64_t records = decode_count(at);
  const Field value(at + 1, record.payload().end() - at - 1, static_cast<Tag>(*at));
  const char* aggregate_key = record.after_group().data();
  const size_t a = decode_count(aggregate_key);
  layout_.aggregates[a]->feed(group.row + layout_.offsets[a], {value, records, is_new}, heap);
}

// Absorbs records for as long as they are the group's, and returns the rest.
inline GroupReducer::Entries GroupReducer::absorb(const Group& group, Entries entries, bool first_is_new,
                                                  Arena& heap) const {
  const bool has_values = !layout_.value_aggregates.empty();
  for (bool is_new = first_is_new;;) {
    prefetch_ahead(entries, 0);
    const SortEntry& entry = entries[0];
    if (has_values && entry.record().after_group().size() > 1) {
      feed_value(group, entry.record(), is_new, heap);
    } else {
      merge_states(group, entry.record(), heap);
    }
    entries = entries.subspan(1);
    if (entries.empty()) return entries;
    is_new = !entries[0].same_key(entry);
    if (is_new && (!has_values || entries[0].record().group() != group.order_key)) return entries;
  }
}

GroupReducer::Group* GroupReducer::absorb_whole_groups(Entries entries, Group* out, Arena& heap) const {
  for (; !entries.empty(); ++out) {
    *out = start_group(entries[0].record(), heap);
    entries = absorb(*out, entries, true, heap);
  }
  return out;
}

GroupReducer::OpenGroup GroupReducer::open_group(Entries entries) const {
  OpenGroup open{{}, std::make_unique<Arena>(), std::string(entries.back().record().key())};
  open.group = start_group(entries[0].record(), *open.heap);
  open.group.order_key = open.heap->copy(open.group.order_key);
  open.group.key = open.heap->copy(open.group.key);
  absorb(open.group, entries, true, *open.heap);
  return open;
}

// Only the morsel's first group can have begun earlier, so only it waits for its turn. `groups` has room for
// two more before it.
std::span<const GroupReducer::Group> GroupReducer::absorb_morsel(const SortedMorsel& morsel, Group* groups,
                                                                 Closed& closed, Worker& worker) {
  if (morsel.entries.empty()) return {};

  const GroupEdges edges = morsel.edges();
  const Entries first = edges.first;
  Group* begin = groups;
  Group* end = absorb_whole_groups(edges.whole, groups, worker.arena);
  OpenGroup last = edges.last.empty() ? OpenGroup() : open_group(edges.last);
  for (size_t i = 0; i < first.size(); ++i) prefetch_ahead(first, i);

  in_order(turnstile_, morsel.frame(), [&] {
    if (open_.heap != nullptr && open_.group.order_key == first[0].record().group()) {
      absorb(open_.group, first, first[0].record().key() != open_.last_key, *open_.heap);
      open_.last_key = first.back().record().key();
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

void GroupReducer::reduce(const SortedMorsel& morsel, Worker& worker,
                          const std::function<void(Batch)>& take) {
  Closed closed;
  Group* const room = worker.arena.array<Group>(morsel.entries.size() + 3) + 2;
  take(finish(absorb_morsel(morsel, room, closed, worker), morsel.frame(), worker.arena));
}

}  // namespace wring
