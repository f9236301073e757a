// Merges runs in parallel. Claiming is serial: it chooses a key range that ends with the earliest of the
// runs' current chunks, and replaces the chunks that this uses up, unless they were read ahead. Each worker
// then merges its own range.
#pragma once

#include <optional>
#include <vector>

#include "base/arena.h"
#include "exec/run.h"
#include "exec/turnstile.h"

namespace wring {

// A key range: a sorted slice from each run that has records in it.
struct MergeRange {
  std::vector<RunChunk> slices;
  std::vector<size_t> runs_to_read;

  std::span<const SortEntry> merge(Arena& arena) const;
  // Of those that end a slice, as any does that is longer than a chunk.
  size_t longest_record() const;
};

class RunMerger {
 public:
  // Reading ahead takes a second chunk of each run.
  RunMerger(std::vector<Run> runs, bool reads_ahead);

  bool done() const { return heap_.empty(); }
  // The next range, of about `records`, or fewer if they are long.
  MergeRange claim(size_t records);
  // May run beside claim() and itself.
  void read_ahead(const MergeRange& range);

 private:
  struct Cursor {
    Run run;
    RunChunk chunk;
    size_t chunk_records = 0;  // Before any were claimed.
    ClaimLock reading;
    std::optional<RunChunk> ahead;
    std::exception_ptr failure;

    void read_unless_ahead();
  };

  // A cursor that has records, under the last entry of its chunk.
  struct Waiting {
    SortEntry last;
    Cursor* cursor;

    bool operator<(const Waiting& other) const { return other.last < last; }
  };

  void load_chunk(Cursor& cursor);

  bool reads_ahead_;
  std::vector<Cursor> cursors_;
  std::vector<Waiting> heap_;  // The chunk that ends first is on top.
};

}  // namespace wring
