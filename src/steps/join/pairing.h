// What join and merge share: the output's columns, and records as a stored line from each side.
#pragma once

#include "exec/operator.h"
#include "format/row_codec.h"
#include "lang/ast.h"

namespace wring {

// Output records that are being collected.
struct Pairs {
  std::vector<Field> left;
  std::vector<Field> right;
  std::vector<Place> places;
  size_t bytes = 0;

  void add(const Field& left_line, const Field& right_line, Place place) {
    left.push_back(left_line);
    right.push_back(right_line);
    places.push_back(place);
    bytes += left_line.size + right_line.size;
  }
  bool full() const;
};

// The output is the left's columns, then the right's other than its keys.
class Pairing {
 public:
  // Without `right_columns`, the output is the left's alone. With `lone_right`, the right's keys may fill the
  // left's.
  Pairing(const Schema& left, const Schema& right, std::vector<size_t> left_key_columns,
          std::vector<size_t> right_key_columns, bool right_columns, bool lone_right);

  const Schema& schema() const { return schema_; }
  Needs prune(const Needs& later);
  const Needs& right_needs() const { return right_needs_; }

  const Field* left_lines(const Batch& left, Arena& arena) const { return left_codec_.encode(left, arena); }
  const Field* right_lines(const Batch& right, Arena& arena) const;
  // The left side of right records that have no partner: only the keys are filled in.
  const Field* stand_ins(const Batch& right, Arena& arena) const;
  Field no_right() const { return right_codec_.empty_line(); }

  // Valid until the worker's next call.
  Batch with_right(const Batch& left, const Field* right_lines, Worker& worker);
  // Gives the pairs to `out` in `frame`'s place, and clears them.
  void send(Pairs& pairs, const Batch& frame, Consumer& out, Worker& worker);

  // One key for each record; missing if any part is. Throws RowError for a key that is not UTF-8.
  const Field* left_keys(const Batch& left, Arena& arena) const {
    return keys(left, left_, left_keys_, arena);
  }
  const Field* right_keys(const Batch& right, Arena& arena) const {
    return keys(right, right_, right_keys_, arena);
  }

 private:
  static const Field* keys(const Batch& batch, const Schema& schema, const std::vector<size_t>& columns,
                           Arena& arena);

  Schema left_;
  Schema right_;
  std::vector<size_t> left_keys_;
  std::vector<size_t> right_keys_;
  std::vector<size_t> right_kept_;
  Schema schema_;
  Needs right_needs_;
  RowCodec left_codec_;
  RowCodec right_codec_;
  PerWorker<Arena> homes_;
};

}  // namespace wring
