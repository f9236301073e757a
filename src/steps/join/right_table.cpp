#include "steps/join/right_table.h"

namespace wring {
namespace {

constexpr size_t kRecordsInStretch = 2048;

size_t rounded_up(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

}  // namespace

struct RightTable::Lookup {
  char* records;
  const Field* keys;

  void fetch_early(uint32_t id) const {
    prefetch(records + id * kAlignment);
    prefetch(records + id * kAlignment + 56);
  }
  bool holds(uint32_t id, size_t row) const {
    const Field own = Record(records + id * kAlignment).key();
    const Field& key = keys[row];
    if (own.size != key.size) return false;
    return key.size <= 16 ? first_bytes(own.data, key.size) == first_bytes(key.data, key.size)
                          : own.view() == key.view();
  }
};

size_t RightTable::size_of(const RightRows& rows, size_t row) const {
  const size_t trailer = kind_.keeps_lone_right ? Record::kTrailerSize + rows.stand_ins[row].size : 0;
  return rounded_up(sizeof(Record::Header) + rows.keys[row].size + rows.lines[row].size + trailer,
                    kAlignment);
}

size_t RightTable::memory_with(const RightRows& rows) const {
  size_t bytes = records_.size();
  for (size_t row = 0; row < rows.count; ++row) bytes += size_of(rows, row);
  return bytes / kAlignment < kNone ? bytes + slots_.memory_for(key_count_ + rows.count) : SIZE_MAX;
}

uint32_t RightTable::append(const RightRows& rows, size_t row) {
  if (record_count_++ % kRecordsInStretch == 0) stretch_starts_.push_back(records_.size());
  const auto id = static_cast<uint32_t>(records_.size() / kAlignment);
  const Field& key = rows.keys[row];
  const Field& line = rows.lines[row];
  char* end = store(records_.end(), Record::Header{id, key.size, line.size});
  end = copy_padded(copy_padded(end, key.data, key.size), line.data, line.size);
  if (kind_.keeps_lone_right) {
    const Field& stand_in = rows.stand_ins[row];
    copy_padded(store(store(store(end, rows.places[row]), stand_in.size), '\0'), stand_in.data,
                stand_in.size);
  }
  records_.commit(records_.end() + size_of(rows, row));
  return id;
}

void RightTable::add(const RightRows& rows, const HashedKey* hashes) {
  if (rows.count == 0) return;
  size_t bytes = 0;
  for (size_t row = 0; row < rows.count; ++row) bytes += size_of(rows, row);
  records_.prepare(bytes);
  slots_.reserve(key_count_ + rows.count);
  slots_.probe(hashes, rows.count, Lookup{records_.data(), rows.keys},
               [&](size_t row, HashSlots::Slot& slot) {
                 // A missing key matches nothing, so it stays out of the index.
                 const bool is_missing = rows.keys[row].missing();
                 if (is_missing ? !kind_.keeps_lone_right : slot.id_plus_one != 0 && !kind_.adds_columns)
                   return;
                 const uint32_t id = append(rows, row);
                 if (is_missing) return;
                 if (slot.id_plus_one == 0) {
                   ++key_count_;
                 } else {
                   std::swap(record(slot.id_plus_one - 1).header().next, record(id).header().next);
                 }
                 slot = {hashes[row].hash, id + 1};
               });
}

void RightTable::find(const Field* keys, const HashedKey* hashes, size_t count, uint32_t* lasts) const {
  if (key_count_ == 0) {
    std::fill_n(lasts, count, kNone);
    return;
  }
  slots_.probe(hashes, count, Lookup{records_.data(), keys},
               [lasts](size_t row, const HashSlots::Slot& slot) { lasts[row] = slot.id_plus_one - 1; });
}

void RightTable::for_each_in(size_t stretch, const std::function<void(Record)>& take) const {
  const size_t end = stretch + 1 < stretches() ? stretch_starts_[stretch + 1] : records_.size();
  for (size_t offset = stretch_starts_[stretch]; offset < end;) {
    const Record each(records_.data() + offset);
    take(each);
    const Field last = kind_.keeps_lone_right ? each.stand_in() : each.line();
    offset = rounded_up(last.view().end() - records_.data(), kAlignment);
  }
}

void RightTable::dismantle(const std::function<void(const RightRows&)>& take) {
  slots_ = HashSlots();
  for (size_t stretch = 0; stretch < stretches(); ++stretch) {
    records_.forget(stretch_starts_[stretch]);
    for_each_in(stretch, [&](Record each) {
      const Field key = each.key();
      const Field line = each.line();
      if (!kind_.keeps_lone_right) return take({1, &key, &line, nullptr, nullptr});
      const Field stand_in = each.stand_in();
      const Place place = each.place();
      take({1, &key, &line, &stand_in, &place});
    });
  }
}

}  // namespace wring
