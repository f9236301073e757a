#pragma once

#include <atomic>

#include "exec/key_table.h"
#include "steps/join/join_kind.h"
#include "steps/join/pairing.h"

namespace wring {

// A join whose right side fits in memory: the left streams past it.
class HashJoin {
 public:
  HashJoin(const JoinKind& kind, Pairing& pairing) : kind_(kind), pairing_(pairing) {}

  // In the right's order.
  void add_right(const RightRows& rows, const HashedKey* keys, Arena& arena);
  size_t memory() const { return table_.memory() + rows_.size() + text_.used(); }
  // Gives every right record back, in order.
  void for_each_right(const std::function<void(const RightRows&)>& take) const;

  // Returns how many left records had a match.
  size_t probe(const Batch& left, const Field* keys, Consumer& out, Worker& worker);
  void emit_lone_right(Driver& driver, Consumer& out);

 private:
  struct Row {
    const char* text;  // The line, then the stand-in.
    uint32_t line_size;
    uint32_t stand_in_size;
    uint32_t next;  // The key's next row, counted from 1; 0 ends the chain.
    uint32_t key;
    Place place;

    Field line() const { return {text, line_size}; }
    Field stand_in() const { return {text + line_size, stand_in_size}; }
  };
  struct Chain {
    uint32_t first;
    uint32_t last;
    uint8_t matched;
    uint8_t unused[7];
  };

  std::span<Row> rows() const { return {reinterpret_cast<Row*>(rows_.data()), rows_.size() / sizeof(Row)}; }
  Chain& chain(uint32_t key) const { return *reinterpret_cast<Chain*>(table_.state(key)); }
  void emit_matches(const Batch& left, const uint32_t* firsts, Consumer& out, Worker& worker);

  const JoinKind& kind_;
  Pairing& pairing_;
  KeyTable table_{sizeof(Chain)};
  Buffer rows_;
  Arena text_;
};

}  // namespace wring
