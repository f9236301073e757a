#pragma once

#include <atomic>
#include <deque>

#include "base/saved.h"
#include "exec/ordinal.h"
#include "expr/expr.h"

namespace wring {

// Turns a list of expressions into one order key per record.
class SortKeys {
 public:
  void add(ExprPtr value, bool descending);

  // Each key ends with its record's ordinal, if `ordinals` is given. May throw RowError.
  const Field* encode(const Batch& batch, const OrdinalKeys* ordinals, Arena& arena);

  // Says which keys held both numbers and text.
  void note_mixed_keys() const;
  void save_kinds(Saver& saver) const {
    for (const auto& kinds : kinds_seen_) saver.plain(kinds.load());
  }
  void add_kinds(Loader& loader) {
    for (auto& kinds : kinds_seen_) kinds |= loader.next<uint8_t>();
  }

 private:
  struct Key {
    ExprPtr value;
    ColumnInfo info;
    bool descending;
    bool by_bytes;
  };

  std::vector<Key> keys_;
  std::deque<std::atomic<uint8_t>> kinds_seen_;
};

}  // namespace wring
