// A hash table from keys, compared as bytes, to fixed-size rows of state. Keys are hashed a batch at a time,
// in parallel where the table itself is behind a turnstile.
#pragma once

#include <span>
#include <vector>

#include "data/batch.h"

namespace wring {

// One field per record that is equal exactly when all the given columns are. No columns give empty keys.
const Field* combine_keys(std::span<const Field* const> columns, size_t count, Arena& arena);
// The reverse, for one key.
void split_key(std::string_view key, std::span<Field> fields);

// With computed numbers spelled as `decimal_mark` would write them.
std::span<const Field*> key_columns(const Batch& batch, const std::vector<size_t>& columns, char decimal_mark,
                                    Arena& arena);

struct HashedKey {
  // Up to 15 bytes, then zeros, with the size in the last byte. A longer key is its address and its size.
  uint64_t words[2];
  uint32_t hash;
};

const HashedKey* hash_keys(const Field* keys, size_t count, Arena& arena);

class KeyTable {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  // `state_size` is a multiple of 8.
  explicit KeyTable(size_t state_size = 0) : row_size_(sizeof(HashedKey::words) + state_size), rows_(0) {}

  // Gives each key's id. New keys are numbered in order of arrival, and get zeroed state.
  void insert(const HashedKey* keys, size_t count, uint32_t* ids);
  void find(const HashedKey* keys, size_t count, uint32_t* ids) const;

  size_t size() const { return size_; }
  // All move when keys are inserted.
  char* state(size_t id) const { return row(id) + sizeof(HashedKey::words); }
  char* const* states(const uint32_t* ids, size_t count, Arena& arena) const;
  std::string_view key(size_t id) const;

  // With room for the next growth.
  size_t memory() const;
  void clear();
  // For a table that is read out in order and then cleared, so that what it is copied to can reuse its
  // memory.
  void forget_before(size_t id);

 private:
  struct Slot {
    uint32_t hash;
    uint32_t id_plus_one;
  };

  char* row(size_t id) const { return rows_.data() + id * row_size_; }
  Slot* slots() const { return reinterpret_cast<Slot*>(slots_.data()); }
  template <class OnAbsent>
  void probe(const HashedKey* keys, size_t count, uint32_t* ids, const OnAbsent& on_absent) const;
  void grow(size_t keys);

  size_t row_size_;
  size_t size_ = 0;
  int slot_bits_ = 0;
  Buffer slots_;
  Buffer rows_;
  Arena long_keys_;
};

}  // namespace wring
