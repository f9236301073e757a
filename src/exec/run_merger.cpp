#include "exec/run_merger.h"

#include "base/settings.h"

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

// Searches from the front, where the answer usually is.
size_t count_below(Entries entries, const SortEntry& bound) {
  size_t end = 1;
  while (end < entries.size() && entries[end] < bound) end *= 2;
  const Entries doubtful = entries.first(std::min(end, entries.size())).subspan(end / 2);
  return end / 2 + (std::lower_bound(doubtful.begin(), doubtful.end(), bound) - doubtful.begin());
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
  // Merging takes a pass for each doubling of the parts, and sorting afresh about four.
  constexpr size_t kMostMerged = 16;
  if (parts.size() > kMostMerged) {
    SortEntry* end = target;
    for (const Entries part : parts) end = std::copy(part.begin(), part.end(), end);
    const Arena::Scope scope(arena);
    sort_entries({target, count},
                 reinterpret_cast<char*>(arena.array<uint64_t>(count * kSortScratchPerEntry / 8 + 1)));
    return {target, count};
  }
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

size_t MergeRange::longest_record() const {
  size_t longest = 0;
  for (const RunChunk& slice : slices)
    longest = std::max(longest, slice.entries.back().record().bytes().size());
  return longest;
}

RunMerger::RunMerger(std::vector<Run> runs, bool reads_ahead)
    : reads_ahead_(reads_ahead), cursors_(runs.size()) {
  for (size_t i = 0; i < runs.size(); ++i) {
    cursors_[i].run = std::move(runs[i]);
    load_chunk(cursors_[i]);
  }
}

// A run is not read again after a failure, which would leave a gap in it.
void RunMerger::Cursor::read_unless_ahead() {
  if (failure) std::rethrow_exception(failure);
  try {
    if (!ahead) ahead = run.next();
  } catch (...) {
    failure = std::current_exception();
    throw;
  }
}

void RunMerger::read_ahead(const MergeRange& range) {
  for (const size_t index : range.runs_to_read) {
    const std::lock_guard lock(cursors_[index].reading);
    cursors_[index].read_unless_ahead();
  }
}

void RunMerger::load_chunk(Cursor& cursor) {
  const std::lock_guard lock(cursor.reading);
  cursor.read_unless_ahead();
  cursor.chunk = std::exchange(cursor.ahead, std::nullopt).value_or(RunChunk());
  cursor.chunk_records = cursor.chunk.entries.size();
  if (cursor.chunk.entries.empty()) return;
  heap_.push_back({cursor.chunk.entries.back(), &cursor});
  std::push_heap(heap_.begin(), heap_.end());
}

MergeRange RunMerger::claim(size_t records) {
  MergeRange range;
  if (done()) return range;
  // Every claim visits every run, so it takes several records of each, where chunks hold many.
  constexpr size_t kPerRun = 6;
  constexpr size_t kRunsPerChunkEnd = 8;
  const size_t fewest_chunks =
      std::min(kPerRun * heap_.size() / heap_[0].cursor->chunk_records, heap_.size() / kRunsPerChunkEnd);
  SortEntry bound{};
  // For each chunk that ends, about one chunk's worth of records is in the range.
  size_t taken = 0;
  size_t bytes = 0;
  while (!done() &&
         ((taken < records && bytes < settings().block_size) || range.slices.size() <= fewest_chunks)) {
    std::pop_heap(heap_.begin(), heap_.end());
    Cursor& earliest = *heap_.back().cursor;
    bound = heap_.back().last;
    heap_.pop_back();
    taken += earliest.chunk_records;
    if (earliest.chunk.owner) bytes += earliest.chunk.owner->capacity();
    range.slices.push_back(std::move(earliest.chunk));
    load_chunk(earliest);
    if (reads_ahead_) range.runs_to_read.push_back(&earliest - cursors_.data());
  }
  for (const Waiting& waiting : heap_) {
    RunChunk& chunk = waiting.cursor->chunk;
    const size_t count = count_below(chunk.entries, bound);
    if (count > 0) range.slices.push_back({chunk.entries.first(count), chunk.owner});
    chunk.entries = chunk.entries.subspan(count);
  }
  return range;
}

}  // namespace wring
