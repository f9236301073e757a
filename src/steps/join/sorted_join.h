// A join of any size. Both sides are sorted by key, the right's records first; the matches are then sorted
// back into the left's order.
#pragma once

#include "exec/ordinal.h"
#include "exec/sorter.h"
#include "steps/join/join_kind.h"
#include "steps/join/pairing.h"

namespace wring {

class SortedJoin {
 public:
  SortedJoin(const JoinKind& kind, Pairing& pairing, size_t memory);

  // Once nothing else takes any of its memory, and before the other workers add to it.
  void take_whole_share();
  void add_right(const RightRows& rows, Ordinal first, Worker& worker);
  void add_left(const Batch& left, const Field* keys, Ordinal first, Worker& worker);

  Sorter& by_key() { return by_key_; }
  // Returns how many left records had a match.
  uint64_t match(Driver& driver);
  Sorter& by_order() { return by_order_; }
  // A `fault` that cut the left short takes the place of the unmatched right records.
  void emit(Driver& driver, Consumer& out, const std::exception_ptr& fault);

 private:
  class Matcher;

  const JoinKind& kind_;
  Pairing& pairing_;
  size_t memory_;
  Sorter by_key_;
  Sorter by_order_;
};

}  // namespace wring
