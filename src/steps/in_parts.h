#pragma once

#include "exec/stream.h"
#include "expr/out_of_room.h"

namespace wring {

// Calls take(part) for the whole batch, or for slices of it if it stands for too much text, as when many
// records share one long value. size_of(row) gives a record's, and `total` is their sum.
template <class SizeOf, class Take>
void in_parts_by_size(const Batch& batch, size_t total, Arena& arena, const SizeOf& size_of,
                      const Take& take) {
  const size_t limit = batch_byte_limit();
  if (total <= limit) return take(batch);
  for (size_t begin = 0, end = 0; begin < batch.size; begin = end) {
    for (size_t bytes = 0; end < batch.size && bytes < limit;) bytes += size_of(end++);
    const Arena::Scope scope(arena);
    const Batch part = batch.slice(begin, end, arena);
    take(end < batch.size ? continued(part) : part);
  }
}

// By the text of one column, if that is computed.
template <class Take>
void in_parts_by_column(const Batch& batch, size_t column, Arena& arena, const Take& take) {
  const Column& values = batch.columns[column];
  if (values.fields == nullptr) return take(batch);
  const Field* const fields = fields_of(values, batch.size, arena);
  size_t total = 0;
  for (size_t row = 0; row < batch.size; ++row) total += fields[row].size;
  in_parts_by_size(
      batch, total, arena, [fields](size_t row) { return fields[row].size; }, take);
}

// Calls deliver(batch, evaluate(batch)), as on_valid_prefix() would, but in several parts if the text that
// is computed for the whole does not fit in memory.
template <class Evaluate, class Deliver>
void evaluate_in_parts(const Batch& input, Arena& arena, const Evaluate& evaluate, const Deliver& deliver) {
  for (size_t begin = 0, step = input.size;;) {
    const Arena::Scope scope(arena);
    const size_t end = std::min(begin + step, input.size);
    Batch part = step == input.size ? input : input.slice(begin, end, arena);
    if (end < input.size) part = continued(part);
    bool fits = true;
    const auto result = on_valid_prefix(part, [&]() -> decltype(evaluate(part)) {
      try {
        const DivisibleBatch divisible;
        return evaluate(part);
      } catch (const OutOfRoom& full) {
        if (full.row == 0) throw;
        step = full.row;
        fits = false;
        return {};
      }
    });
    if (!fits) continue;
    const bool is_final = end == input.size || part.fault;
    if (is_final) part.last = input.last;
    deliver(part, result);
    if (is_final) return;
    begin = end;
  }
}

}  // namespace wring
