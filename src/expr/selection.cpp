#include "expr/selection.h"

#include <numeric>

namespace wring {

Selection::Selection(const Batch& batch, Arena& arena, bool all)
    : batch_(batch), arena_(arena), rows_(arena.array<uint32_t>(batch.size)), size_(all ? batch.size : 0) {
  std::iota(rows_, rows_ + size_, 0);
}

void Selection::split(const uint8_t* flags, Selection& taken) {
  size_t count = 0;
  keep_if([&](size_t i) {
    taken.rows_[count] = rows_[i];
    count += flags[i];
    return flags[i] == 0;
  });
  taken.size_ = count;
}

// Sets up only the columns that are read, so the cost does not grow with the batch's width.
Batch Selection::narrowed(const Reads& reads) const {
  if (!reads) return batch_.select(rows_, size_, arena_);
  const size_t width = reads->empty() ? 0 : reads->back() + 1;
  auto* columns = arena_.array<Column>(width);
  const uint32_t* old_rows = nullptr;
  uint32_t* new_rows = nullptr;
  for (const size_t index : *reads) {
    Column& column = columns[index] = batch_.columns[index];
    if (column.rows != nullptr && column.rows != old_rows) {
      old_rows = column.rows;
      new_rows = arena_.array<uint32_t>(size_);
      for (size_t i = 0; i < size_; ++i) new_rows[i] = old_rows[rows_[i]];
    }
    column.rows = column.rows == nullptr ? rows_ : new_rows;
  }
  Batch result;
  result.size = size_;
  result.columns = {columns, width};
  return result;
}

template <class Evaluate>
auto Selection::evaluate(const Argument& argument, const Evaluate& run) const {
  if (size_ == batch_.size) return run(batch_);
  try {
    return run(narrowed(argument.reads));
  } catch (RowError& error) {
    error.row = rows_[error.row];
    throw;
  }
}

const uint8_t* Selection::test(const Argument& argument) const {
  return evaluate(argument, [&](const Batch& part) { return argument.expr->test(part, arena_); });
}

void Selection::fetch(const Argument& argument, Values<Field>& values) const {
  values = evaluate(argument, [&](const Batch& part) { return argument.fields(part, arena_); });
}

void Selection::fetch(const Argument& argument, Values<Number>& values) const {
  values = evaluate(argument, [&](const Batch& part) { return argument.numbers(part, arena_); });
}

}  // namespace wring
