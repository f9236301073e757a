#include "exec/run_merger.h"

namespace wring {
namespace {

using Entries = std::span<const SortEntry>;

// Which side comes next is unpredictable, so it is computed and not branched on.
SortEntry* merge_two(Entries first, Entries second, SortEntry* out) {
  const SortEntry* a = first.data();
  const SortEntry* b = second.data();
  const SortEntry* const a_end = a + first.size();
  const SortEntry* const b_end = b + second.size();
  while (a != a_end && b != b_end) {
    const size_t from_b = *b < *a ? 1 : 0;
    const SortEntry* const sides[] = {a, b};
    *out++ = *sides[from_b];
    b += from_b;
    a += 1 - from_b;
  }
  return std::copy(b, b_end, std::copy(a, a_end, out));
}

}  // namespace

Entries MergeRange::merge(Arena& arena) const {
  std::vector<Entries> parts;
  size_t count = 0;
  for (const RunChunk& slice : slices) {
    parts.push_back(slice.entries);
    count += slice.entries.size();
  }
  if (parts.size() < 2) return parts.empty() ? Entries() : parts[0];
  auto* target = arena.array<SortEntry>(count);
  auto* other = arena.array<SortEntry>(count);
  for (; parts.size() > 1; std::swap(target, other)) {
    SortEntry* out = target;
    for (size_t i = 0; i < parts.size(); i += 2) {
      SortEntry* const begin = out;
      out = merge_two(parts[i], i + 1 < parts.size() ? parts[i + 1] : Entries(), out);
      parts[i / 2] = {begin, out};
    }
    parts.resize((parts.size() + 1) / 2);
  }
  return parts[0];
}

RunMerger::RunMerger(std::vector<Run> runs) {
  for (Run& run : runs) cursors_.push_back({std::move(run), {}});
  refill();
}

void RunMerger::refill() {
  for (Cursor& cursor : cursors_) {
    if (cursor.chunk.entries.empty()) cursor.chunk = cursor.run.next();
  }
  std::erase_if(cursors_, [](const Cursor& cursor) { return cursor.chunk.entries.empty(); });
}

MergeRange RunMerger::claim(size_t records) {
  MergeRange range;
  if (done()) return range;
  SortEntry bound{};
  for (size_t taken = 0; taken < records && !done(); refill()) {
    Cursor& earliest = *std::min_element(
        cursors_.begin(), cursors_.end(),
        [](const Cursor& a, const Cursor& b) { return a.chunk.entries.back() < b.chunk.entries.back(); });
    bound = earliest.chunk.entries.back();
    taken += earliest.chunk.entries.size() + records / cursors_.size();
    range.slices.push_back(std::exchange(earliest.chunk, {}));
  }
  for (Cursor& cursor : cursors_) {
    Entries& entries = cursor.chunk.entries;
    const size_t count = std::upper_bound(entries.begin(), entries.end(), bound) - entries.begin();
    if (count > 0) range.slices.push_back({entries.first(count), cursor.chunk.owner});
    entries = entries.subspan(count);
  }
  refill();
  return range;
}

}  // namespace wring
