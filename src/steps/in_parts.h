#pragma once

#include "exec/stream.h"
#include "expr/out_of_room.h"

namespace wring {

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
