#include "exec/hash_slots.h"

#include <bit>
#include <span>

namespace wring {

size_t HashSlots::memory_for(size_t keys) const {
  return slots_.size() + (2 * keys > capacity() ? std::bit_ceil(2 * keys) * sizeof(Slot) : 0);
}

void HashSlots::clear() {
  if (!slots_.empty()) std::memset(slots_.data(), 0, slots_.size());
}

// Slots are indexed by the hash's top bits, so moving them to a larger table reads and writes in order.
void HashSlots::grow(size_t keys) {
  const Buffer old = std::move(slots_);
  const size_t mask = std::bit_ceil(2 * keys) - 1;
  shift_ = 32 - std::bit_width(mask);
  slots_.resize((mask + 1) * sizeof(Slot));
  clear();
  // Which slots are taken is unpredictable, so they are first moved together without a branch.
  const std::span all(reinterpret_cast<Slot*>(old.data()), old.size() / sizeof(Slot));
  size_t taken = 0;
  for (const Slot slot : all) {
    all[taken] = slot;
    taken += slot.id_plus_one != 0 ? 1 : 0;
  }
  Slot* const table = slots();
  const int shift = shift_;
  for (const Slot slot : all.first(taken)) {
    size_t at = slot.hash >> shift;
    while (table[at].id_plus_one != 0) at = (at + 1) & mask;
    table[at] = slot;
  }
}

}  // namespace wring
