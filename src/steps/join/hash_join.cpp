#include "steps/join/hash_join.h"

#include "exec/held_rows.h"

namespace wring {

void HashJoin::add_right(const RightRows& added, const HashedKey* keys, Arena& arena) {
  auto* ids = arena.array<uint32_t>(added.count);
  table_.insert(keys, added.count, ids);
  for (size_t i = 0; i < added.count; ++i) {
    Chain& key = chain(ids[i]);
    if (!kind_.adds_columns && key.first != 0) continue;
    const Field line = added.lines[i];
    const Field stand_in = added.stand_ins != nullptr ? added.stand_ins[i] : Field();
    char* const text = text_.text(line.size + stand_in.size);
    text_.shrink_to(copy_padded(copy_padded(text, line.data, line.size), stand_in.data, stand_in.size));
    rows_.append(bytes_of(Row{text, line.size, stand_in.size, 0, ids[i], added.places[i]}));
    (key.first == 0 ? key.first : rows()[key.last - 1].next) = static_cast<uint32_t>(rows().size());
    key.last = static_cast<uint32_t>(rows().size());
  }
}

void HashJoin::for_each_right(const std::function<void(const RightRows&)>& take) const {
  for (const Row& row : rows()) {
    const Field key(table_.key(row.key));
    const Field line = row.line();
    const Field stand_in = row.stand_in();
    take({1, &key, &line, &stand_in, &row.place});
  }
}

size_t HashJoin::probe(const Batch& left, const Field* keys, Consumer& out, Worker& worker) {
  Arena& arena = worker.arena;
  auto* firsts = arena.array<uint32_t>(left.size);
  auto* found = arena.array<uint8_t>(left.size);
  table_.find(hash_keys(keys, left.size, arena), left.size, firsts);
  size_t matched = 0;
  for (size_t i = 0; i < left.size; ++i) {
    found[i] = firsts[i] != KeyTable::kAbsent && !keys[i].missing() ? 1 : 0;
    if (found[i] == 0) {
      firsts[i] = 0;
      continue;
    }
    Chain& key = chain(firsts[i]);
    const std::atomic_ref was_matched(key.matched);
    if (kind_.keeps_lone_right && was_matched.load(std::memory_order_relaxed) == 0)
      was_matched.store(1, std::memory_order_relaxed);
    firsts[i] = key.first;
    ++matched;
  }
  if (kind_.adds_columns) {
    emit_matches(left, firsts, out, worker);
  } else {
    out.consume(left.filter(found, kind_.keeps_matched ? 1 : 0, arena), worker);
  }
  return matched;
}

// A key may have any number of matches, so the output goes on in batches no longer than the input.
void HashJoin::emit_matches(const Batch& left, const uint32_t* firsts, Consumer& out, Worker& worker) {
  constexpr size_t kFewestInBatch = 64;
  constexpr size_t kAhead = 16;
  const size_t capacity = std::max(left.size, kFewestInBatch);
  const size_t byte_limit = 2 * batch_byte_limit();
  const Row* const right = rows().data();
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
    __builtin_prefetch(line.data, 0, 2);
    __builtin_prefetch(line.data + line.size, 0, 2);
    picked[count] = static_cast<uint32_t>(row);
    lines[count++] = line;
    bytes += line.size;
  };
  for (size_t i = 0; i < left.size; ++i) {
    if (i + kAhead < left.size && firsts[i + kAhead] != 0) __builtin_prefetch(right + firsts[i + kAhead] - 1);
    if (firsts[i] == 0 && kind_.keeps_lone_left) add(i, pairing_.no_right());
    for (uint32_t at = firsts[i]; at != 0; at = right[at - 1].next) add(i, right[at - 1].line());
  }
  send(left);
}

void HashJoin::emit_lone_right(Driver& driver, Consumer& out) {
  constexpr size_t kRowsInMorsel = 2048;
  const size_t morsels = (rows().size() + kRowsInMorsel - 1) / kRowsInMorsel;
  driver.pump(morsels, out, [&](size_t index, const Batch& frame, Worker& worker) {
    const std::span<const Row> rest = rows().subspan(index * kRowsInMorsel);
    Pairs pairs;
    for (const Row& row : rest.first(std::min(rest.size(), kRowsInMorsel))) {
      if (chain(row.key).matched == 0) pairs.add(row.stand_in(), row.line(), row.place);
      if (pairs.full()) pairing_.send(pairs, continued(frame), out, worker);
    }
    pairing_.send(pairs, frame, out, worker);
  });
}

}  // namespace wring
