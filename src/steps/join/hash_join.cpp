#include "steps/join/hash_join.h"

#include "exec/held_rows.h"
#include "exec/key_table.h"

namespace wring {

size_t HashJoin::probe(const Batch& left, const Field* keys, Consumer& out, Worker& worker) {
  Arena& arena = worker.arena;
  auto* lasts = arena.array<uint32_t>(left.size);
  right_.find(keys, hash_keys(keys, left.size, arena), left.size, lasts);
  const size_t matched = left.size - std::count(lasts, lasts + left.size, RightTable::kNone);
  if (kind_.adds_columns) {
    emit_matches(left, lasts, out, worker);
    return matched;
  }
  auto* found = arena.array<uint8_t>(left.size);
  for (size_t i = 0, count = left.size; i < count; ++i) found[i] = lasts[i] != RightTable::kNone ? 1 : 0;
  out.consume(left.filter(found, kind_.keeps_matched ? 1 : 0, arena), worker);
  return matched;
}

// A key may have any number of matches, so the output goes on in batches no longer than the input.
void HashJoin::emit_matches(const Batch& left, const uint32_t* lasts, Consumer& out, Worker& worker) {
  constexpr size_t kFewestInBatch = 64;
  const size_t capacity = std::max(left.size, kFewestInBatch);
  const size_t byte_limit = 2 * batch_byte_limit();
  auto* picked = worker.arena.array<uint32_t>(capacity);
  auto* lines = worker.arena.array<Field>(capacity);
  size_t count = 0;
  size_t bytes = 0;
  const auto send = [&](const Batch& frame) {
    const Arena::Scope scope(worker.arena);
    out.consume(pairing_.with_right(frame.select(picked, count, worker.arena), lines, worker), worker);
    count = bytes = 0;
  };
  const auto add = [&](size_t row, const Field& line) {
    if (count == capacity || bytes > byte_limit) send(continued(left));
    prefetch(line.data + line.size);
    picked[count] = static_cast<uint32_t>(row);
    lines[count++] = line;
    bytes += line.size;
  };
  for (size_t i = 0; i < left.size; ++i) {
    if (lasts[i] == RightTable::kNone) {
      if (kind_.keeps_lone_left) add(i, pairing_.no_right());
      continue;
    }
    uint32_t id = lasts[i];
    do {
      id = right_.record(id).next();
      const RightTable::Record record = right_.record(id);
      if (kind_.keeps_lone_right && record.matched().load(std::memory_order_relaxed) == 0)
        record.matched().store(1, std::memory_order_relaxed);
      add(i, record.line());
    } while (id != lasts[i]);
  }
  send(left);
}

void HashJoin::emit_lone_right(Driver& driver, Consumer& out) {
  driver.pump(right_.stretches(), out, [&](size_t stretch, const Batch& frame, Worker& worker) {
    Pairs pairs;
    right_.for_each_in(stretch, [&](RightTable::Record record) {
      if (record.matched() == 0) pairs.add(record.stand_in(), record.line(), record.place());
      if (pairs.full()) pairing_.send(pairs, continued(frame), out, worker);
    });
    pairing_.send(pairs, frame, out, worker);
  });
}

}  // namespace wring
