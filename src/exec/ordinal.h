// A record's position in a step's input, which keeps or restores the order through a sorter.
#pragma once

#include "data/order_key.h"
#include "exec/stream.h"
#include "expr/aggregate.h"

namespace wring {

class OrdinalCounter {
 public:
  // The ordinal of the batch's first record.
  Ordinal peek(const Batch& batch, const Worker& worker) { return {batch.sequence, next_[worker].row}; }
  // The same, and moves on.
  Ordinal count(const Batch& batch, const Worker& worker) {
    const Ordinal first = peek(batch, worker);
    Ordinal& next = next_[worker];
    next.row = batch.last ? 0 : next.row + batch.size;
    return first;
  }

 private:
  PerWorker<Ordinal> next_;
};

// Writes the order keys of a batch's ordinals. They are short, as they follow every sort key.
class OrdinalKeys {
 public:
  static constexpr size_t kMaxSize = 32;

  explicit OrdinalKeys(Ordinal first) : first_row_(first.row) {
    constexpr uint8_t kLongPass = 255;
    const uint64_t pass = first.sequence >> kMorselBits;
    char* end = pass < kLongPass ? store(morsel_, static_cast<uint8_t>(pass))
                                 : encode_count(store(morsel_, kLongPass), pass);
    size_ = encode_count(end, morsel_index(first.sequence)) - morsel_;
  }

  char* write(char* out, size_t row) const {
    std::memcpy(out, morsel_, sizeof morsel_);
    return encode_count(out + size_, first_row_ + row);
  }

  const Field* fields(size_t count, Arena& arena) const {
    auto* keys = arena.array<Field>(count);
    char* end = arena.text(count * kMaxSize);
    for (size_t i = 0; i < count; ++i) {
      char* const begin = std::exchange(end, write(end, i));
      keys[i] = Field(begin, end - begin);
    }
    return keys;
  }

 private:
  char morsel_[kMaxSize] = {};
  size_t size_;
  uint64_t first_row_;
};

}  // namespace wring
