#pragma once

#include "steps/join/pairing.h"
#include "steps/join/right_table.h"

namespace wring {

// A join whose right side fits in memory: the left streams past it.
class HashJoin {
 public:
  HashJoin(const JoinKind& kind, Pairing& pairing) : kind_(kind), pairing_(pairing), right_(kind) {}

  RightTable& right() { return right_; }

  // Returns how many left records had a match.
  size_t probe(const Batch& left, const Field* keys, Consumer& out, Worker& worker);
  void emit_lone_right(Driver& driver, Consumer& out);

 private:
  void emit_matches(const Batch& left, const uint32_t* lasts, Consumer& out, Worker& worker);

  const JoinKind& kind_;
  Pairing& pairing_;
  RightTable right_;
};

}  // namespace wring
