// A join's right side in memory: its records packed in their order, and a hash index to each key's last. A
// key's records form a ring. A lookup touches the slot and the record, and nothing else.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "exec/hash_slots.h"
#include "steps/join/join_kind.h"

namespace wring {

class RightTable {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  class Record {
   public:
    explicit Record(char* bytes) : bytes_(bytes) {}

    uint32_t next() const { return header().next; }
    Field key() const { return {bytes_ + sizeof(Header), header().key_size}; }
    Field line() const { return {key().view().end(), header().line_size}; }

    // Only where lone right records are kept.
    Place place() const { return load<Place>(trailer()); }
    Field stand_in() const { return {trailer() + kTrailerSize, load<uint32_t>(trailer() + sizeof(Place))}; }
    std::atomic_ref<char> matched() const { return std::atomic_ref(trailer()[kTrailerSize - 1]); }

   private:
    friend class RightTable;
    struct Header {
      uint32_t next;
      uint32_t key_size;
      uint32_t line_size;
    };
    static constexpr size_t kTrailerSize = sizeof(Place) + sizeof(uint32_t) + 1;

    Header& header() const { return *reinterpret_cast<Header*>(bytes_); }
    char* trailer() const { return bytes_ + sizeof(Header) + header().key_size + header().line_size; }

    char* bytes_;
  };

  explicit RightTable(const JoinKind& kind) : kind_(kind) {}

  // The most that it would take while adding the rows, or SIZE_MAX if it cannot hold them.
  size_t memory_with(const RightRows& rows) const;
  void add(const RightRows& rows, const HashedKey* hashes);

  // The id of each key's last record, or kNone. Its next() is the first.
  void find(const Field* keys, const HashedKey* hashes, size_t count, uint32_t* lasts) const;
  Record record(uint32_t id) const { return Record(records_.data() + id * kAlignment); }

  // The records in their order, in stretches of a morsel's size.
  size_t stretches() const { return stretch_starts_.size(); }
  void for_each_in(size_t stretch, const std::function<void(Record)>& take) const;
  // Gives all records to `take`, in order, and frees their memory on the way.
  void dismantle(const std::function<void(const RightRows&)>& take);

 private:
  static constexpr size_t kAlignment = alignof(Record::Header);
  struct Lookup;

  size_t size_of(const RightRows& rows, size_t row) const;
  uint32_t append(const RightRows& rows, size_t row);

  const JoinKind& kind_;
  HashSlots slots_;
  Buffer records_{0};
  size_t key_count_ = 0;
  size_t record_count_ = 0;
  std::vector<size_t> stretch_starts_;
};

}  // namespace wring
