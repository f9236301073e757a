// A hash table from keys, compared as bytes, to fixed-size rows of state. Keys are hashed a batch at a time,
// in parallel where the table itself is behind a turnstile.
#pragma once

#include <span>
#include <vector>

#include "data/batch.h"
#include "exec/hash_slots.h"

namespace wring {

// One field per record that is equal exactly when all the given columns are. No columns give empty keys.
const Field* combine_keys(std::span<const Field* const> columns, size_t count, Arena& arena);
// Takes fields, but not the last, off one such key, and returns the rest.
std::string_view split_leading_keys(std::string_view key, std::span<Field> fields);
// Takes all.
inline void split_key(std::string_view key, std::span<Field> fields) {
  if (fields.size() > 1) key = split_leading_keys(key, fields.first(fields.size() - 1));
  if (!fields.empty()) fields.back() = Field(key);
}

// With computed numbers spelled as `decimal_mark` would write them.
std::span<const Field*> key_columns(const Batch& batch, const std::vector<size_t>& columns, char decimal_mark,
                                    Arena& arena);

const HashedKey* hash_keys(const Field* keys, size_t count, Arena& arena);

class KeyTable {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  // `state_size` is a multiple of 8.
  explicit KeyTable(size_t state_size = 0);

  // Gives each key's id. New keys are numbered in order of arrival, and get zeroed state.
  void insert(const HashedKey* keys, size_t count, uint32_t* ids);
  void find(const HashedKey* keys, size_t count, uint32_t* ids) const;

  size_t size() const { return size_; }
  // All move when keys are inserted.
  char* state(size_t id) const { return row(id) + sizeof(HashedKey::words); }
  char* const* states(const uint32_t* ids, size_t count, Arena& arena) const;
  std::string_view key(size_t id) const { return HashedKey::bytes(row(id)); }

  // With room for the next growth.
  size_t memory() const;
  // With `frees`, its memory too.
  void clear(bool frees = false);
  // For a table that is read out in order and then cleared, so that what it is copied to can reuse its
  // memory.
  void forget_before(size_t id) {
    constexpr size_t kWorthACall = 1 << 16;
    if (id >= forgotten_ + kWorthACall) forget(id);
  }

 private:
  struct Lookup;

  char* row(size_t id) const { return rows_.data() + id * row_size_; }

  void forget(size_t ids);

  size_t row_size_;
  size_t size_ = 0;
  size_t forgotten_ = 0;
  HashSlots slots_;
  Buffer rows_;
  Arena long_keys_;
};

}  // namespace wring
