// Evaluation on only some of a batch's records, so that a branch that is not taken cannot fail.
#pragma once

#include "expr/node.h"

namespace wring {

// Rows of a batch, in order.
class Selection {
 public:
  // Starts with all of them, or with `all` false, with room for all.
  Selection(const Batch& batch, Arena& arena, bool all = true);

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  uint32_t operator[](size_t i) const { return rows_[i]; }

  // Keeps the i-th row if `keeps(i)`.
  template <class Predicate>
  void keep_if(const Predicate& keeps) {
    size_t kept = 0;
    for (size_t i = 0, count = size_; i < count; ++i) {
      const uint32_t row = rows_[i];
      const bool wanted = keeps(i);
      rows_[kept] = row;
      kept += wanted;
    }
    size_ = kept;
  }
  // Moves the rows whose flag is set to `taken`.
  void split(const uint8_t* flags, Selection& taken);

  // A value for each selected row. A RowError gives its row in the whole batch.
  const uint8_t* test(const Argument& argument) const;
  void fetch(const Argument& argument, Values<uint8_t>& values) const { values = {test(argument)}; }
  void fetch(const Argument& argument, Values<Field>& values) const;
  void fetch(const Argument& argument, Values<Number>& values) const;

 private:
  template <class Evaluate>
  auto evaluate(const Argument& argument, const Evaluate& run) const;
  Batch narrowed(const Reads& reads) const;

  const Batch& batch_;
  Arena& arena_;
  uint32_t* rows_;
  size_t size_;
};

}  // namespace wring
