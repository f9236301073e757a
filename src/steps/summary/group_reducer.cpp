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

// Returns the number of groups that are complete.
size_t GroupReducer::absorb_all(const SortedMorsel& morsel, Group* groups, Worker& worker) {
  const std::span<const SortEntry> entries = morsel.entries;
  const bool spans_morsels = !layout_.value_aggregates.empty();
  size_t count = 0;
  Arena* heap = &worker.arena;
  if (spans_morsels && open_.heap != nullptr) {
    groups[count++] = open_.group;
    heap = open_.heap.get();
  }
  std::unique_ptr<Arena> last_heap;
  for (size_t i = 0; i < entries.size(); ++i) {
    prefetch_ahead(entries, i);
    const SortRecord record = entries[i].record();
    if (!spans_morsels) {
      if (i == 0 || !entries[i].same_key(entries[i - 1])) groups[count++] = start_group(record, *heap);
    } else if (count == 0 || record.group() != groups[count - 1].order_key) {
      if (record.group() == entries.back().record().group()) last_heap = std::make_unique<Arena>();
      heap = last_heap != nullptr ? last_heap.get() : &worker.arena;
      groups[count++] =
          start_group(last_heap != nullptr ? SortRecord(heap->copy(record.bytes()).data()) : record, *heap);
    }
    if (record.after_group().size() > 1) {
      i += feed_value(groups[count - 1], entries.subspan(i), *heap) - 1;
    } else {
      merge_states(groups[count - 1], record, *heap);
    }
  }
  if (last_heap != nullptr) inherited_[worker].heap = std::exchange(open_.heap, std::move(last_heap));
  if (!spans_morsels || morsel.final || count == 0) return count;
  open_.group = groups[count - 1];
  return count - 1;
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
      if (layout_.tag_count > 0)
        parts[k].tag = static_cast<Tag>(rows[i][layout_.tags_offset + grouping.keys[k]]);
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
  auto* groups = worker.arena.array<Group>(morsel.entries.size() + 1);
  size_t count = 0;
  if (layout_.value_aggregates.empty()) {
    count = absorb_all(morsel, groups, worker);
  } else {
    in_order(turnstile_, morsel.frame(), [&] { count = absorb_all(morsel, groups, worker); });
  }
  return finish({groups, count}, morsel.frame(), worker.arena);
}

}  // namespace wring
