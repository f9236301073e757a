#pragma once

#include "exec/operator.h"
#include "exec/sorter.h"
#include "format/row_codec.h"

namespace wring {

// Whole records in a sorter: the needed columns as a stored line, after the place if that is needed.
class HeldRows {
 public:
  explicit HeldRows(size_t memory) : sorter_(memory) {}

  // Before the first add().
  void set_columns(const Schema& schema, const Needs& needs);

  // A record's key is its group's key, if there are `groups`, and then its order key.
  void add(const Batch& batch, const Field* groups, const Field* order, Worker& worker);
  // A record taken from rows with the same columns.
  void add_stored(std::string_view key, SortRecord record, const Worker& worker);

  // Gives the morsel's records to `take`, as batches of a modest size in bytes, each with its entries.
  using Take = std::function<void(const Batch&, std::span<const SortEntry>)>;
  void decode(const SortedMorsel& morsel, Worker& worker, const Take& take);
  // A pass that gives all records to `out` in key order, followed by `fault`.
  void emit(Driver& driver, Consumer& out, const std::exception_ptr& fault = nullptr);

  Sorter& sorter() { return sorter_; }

 private:
  Sorter sorter_;
  RowCodec codec_;
  size_t place_size_ = 0;
  PerWorker<Arena> homes_;
};

// The order keys that keep records with equal bytes together.
const Field* group_keys(const Field* keys, size_t count, Arena& arena);

}  // namespace wring
