// The index of a hash table whose rows are kept elsewhere: from a key's hash to its row's id.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/buffer.h"
#include "base/prefetch.h"

namespace wring {

struct HashedKey {
  // Up to 15 bytes, then zeros, with the size in the last byte. A longer key is its address and its size.
  uint64_t words[2];
  uint32_t hash;

  static constexpr size_t kLongestInline = 15;
  static constexpr uint64_t kLongMark = uint64_t{0xFF} << 56;

  bool is_long() const { return words[1] >= kLongMark; }
  static std::string_view long_bytes(const void* words) {
    return {load<const char*>(words), load<uint32_t>(static_cast<const char*>(words) + 8)};
  }
  static std::string_view bytes(const char* words) {
    const auto size = static_cast<uint8_t>(words[kLongestInline]);
    return size > kLongestInline ? long_bytes(words) : std::string_view(words, size);
  }
};

class HashSlots {
 public:
  struct Slot {
    uint32_t hash;
    uint32_t id_plus_one;  // 0 if the slot is free.
  };

  // Keeps at least half of the slots free.
  void reserve(size_t keys) {
    if (2 * keys > capacity()) grow(keys);
  }
  // The most that it takes during reserve(keys).
  size_t memory_for(size_t keys) const;
  void clear();

  // Calls visit(i, slot) for each key, with its slot or the free one where it belongs. `rows` has
  // fetch_early(id) and holds(id, i). There must have been a reserve().
  template <class Rows, class Visit>
  void probe(const HashedKey* keys, size_t count, const Rows& rows, const Visit& visit) const;

 private:
  size_t capacity() const { return slots_.size() / sizeof(Slot); }
  Slot* slots() const { return reinterpret_cast<Slot*>(slots_.data()); }
  void grow(size_t keys);

  Buffer slots_;
  int shift_ = 0;
};

template <class Rows, class Visit>
void HashSlots::probe(const HashedKey* keys, size_t count, const Rows& rows, const Visit& visit) const {
  constexpr size_t kCachedSlots = 16384;
  constexpr size_t kAhead = 24;
  Slot* const table = slots();
  const int shift = shift_;
  const size_t mask = capacity() - 1;

  // In a table beyond the cache, slots are fetched far ahead, and then the rows that their hashes point to.
  const size_t prefetched = capacity() > kCachedSlots ? count : 0;
  const auto prefetch_slot = [&](size_t i) {
    if (i < prefetched) prefetch(table + (keys[i].hash >> shift));
  };
  const auto prefetch_row = [&](size_t i) {
    if (i >= prefetched) return;
    const uint32_t hash = keys[i].hash;
    const size_t home = hash >> shift;
    const Slot likely = table[(home + (table[home].hash != hash ? 1 : 0)) & mask];
    rows.fetch_early((likely.id_plus_one - 1) & -static_cast<uint32_t>(likely.hash == hash));
  };
  for (size_t i = 0; i < std::min(2 * kAhead, prefetched); ++i) prefetch_slot(i);
  for (size_t i = 0; i < std::min(kAhead, prefetched); ++i) prefetch_row(i);

  for (size_t i = 0; i < count; ++i) {
    prefetch_slot(i + 2 * kAhead);
    prefetch_row(i + kAhead);
    const uint32_t hash = keys[i].hash;
    size_t at = hash >> shift;
    while (table[at].id_plus_one != 0 &&
           !(table[at].hash == hash && rows.holds(table[at].id_plus_one - 1, i)))
      at = (at + 1) & mask;
    visit(i, table[at]);
  }
}

}  // namespace wring
