#include "exec/held_rows.h"

#include "data/order_key.h"

namespace wring {

void HeldRows::set_columns(const Schema& schema, const Needs& needs) {
  codec_ = RowCodec(schema, needs.columns);
  place_size_ = needs.places ? sizeof(Place) : 0;
}

void HeldRows::add(const Batch& batch, const Field* groups, const Field* order, Worker& worker) {
  const Arena::Scope scope(worker.arena);
  SortLane& lane = sorter_.lane(worker.index);
  Batch admitted = batch;
  Rows rows{nullptr, batch.size};
  if (lane.has_cutoff()) {
    auto* list = worker.arena.array<uint32_t>(batch.size);
    rows = {list, 0};
    for (uint32_t i = 0; i < batch.size; ++i) {
      if (lane.admits(order[i].view())) list[rows.count++] = i;
    }
    admitted = batch.select(list, rows.count, worker.arena);
  }
  const Field* const lines = codec_.encode(admitted, worker.arena);
  const size_t place_size = place_size_;
  for (size_t i = 0; i < rows.count; ++i) {
    const Field group = groups != nullptr ? groups[rows[i]] : Field();
    const Field key = order[rows[i]];
    const Field line = lines[i];
    char* const begin = lane.begin(size_t{group.size} + key.size + place_size + line.size);
    char* const group_end = groups != nullptr ? copy_padded(begin, group.data, group.size) : begin;
    char* const key_end = copy_padded(group_end, key.data, key.size);
    if (place_size > 0) store(key_end, admitted.place(i));
    lane.commit(group_end, key_end, copy_padded(key_end + place_size, line.data, line.size));
  }
  lane.spill_if_oversized();
}

void HeldRows::add_stored(std::string_view key, SortRecord record, const Worker& worker) {
  sorter_.lane(worker.index).add({}, {key}, {record.payload()});
}

void HeldRows::decode(const SortedMorsel& morsel, Worker& worker, const Take& take) {
  const size_t byte_limit = batch_byte_limit();
  std::span<const SortEntry> rest = morsel.entries;
  do {
    const Arena::Scope scope(worker.arena);
    auto* lines = worker.arena.array<Field>(rest.size());
    auto* places = place_size_ > 0 ? worker.arena.array<Place>(rest.size()) : nullptr;
    size_t count = 0;
    size_t bytes = 0;
    for (; count < rest.size() && bytes < byte_limit; ++count) {
      prefetch_ahead(rest, count);
      const std::string_view payload = rest[count].record().payload();
      if (places != nullptr) places[count] = load<Place>(payload.data());
      lines[count] = Field(payload.data() + place_size_, payload.size() - place_size_);
      bytes += payload.size();
    }
    const std::span<Column> columns = make_columns(codec_.width(), worker.arena);

    codec_.decode(lines, count, columns, homes_[worker]);
    Batch batch = morsel.frame().with_columns(columns);
    batch.size = count;
    batch.places = places;
    batch.last = count == rest.size();
    take(batch, rest.first(count));
    is_oversized(bytes) ? homes_[worker].clear_and_trim() : homes_[worker].clear();
    rest = rest.subspan(count);
  } while (!rest.empty());
}

void HeldRows::emit(Driver& driver, Consumer& out, const std::exception_ptr& fault) {
  sorter_.drain(driver, out, [&](const SortedMorsel& morsel, Worker& worker) {
    decode(morsel, worker, [&](Batch batch, std::span<const SortEntry> /*entries*/) {
      if (morsel.final && batch.last) batch.fault = fault;
      out.consume(batch, worker);
    });
  });
}

const Field* group_keys(const Field* keys, size_t count, Arena& arena) {
  auto* result = arena.array<Field>(count);
  for (size_t i = 0; i < count; ++i) {
    char* const begin = arena.text(max_key_size(keys[i].size));
    char* const end = encode_bytes(begin, keys[i].view());
    arena.shrink_to(end);
    result[i] = Field(begin, end - begin);
  }
  return result;
}

}  // namespace wring
