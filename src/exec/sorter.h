// The one spill layer. Every step that holds data puts it here under a key, and takes it back in key order.
//
// Each worker fills its own lane. A full lane is sorted and stored as a run, in files that all runs share,
// so descriptors never run short. drain() merges the runs in parallel, in several passes if their chunks
// would not fit in memory together.
#pragma once

#include <mutex>
#include <optional>

#include "base/settings.h"
#include "exec/pass.h"
#include "exec/run.h"
#include "exec/run_files.h"

namespace wring {

class Sorter;

class SortLane {
 public:
  // Starts a record whose key and payload take at most `bytes`, and returns where the key goes. kPadding more
  // bytes may be written. A record that is not committed is forgotten.
  char* begin(size_t bytes) {
    if (static_cast<ptrdiff_t>(bytes + kRecordOverhead) > limit_ - next_ || count_ == count_limit_)
      make_room(bytes);
    return next_ + sizeof(SortRecord::Header);
  }

  void commit(const char* group_end, const char* key_end, char* end) {
    const char* const key = next_ + sizeof(SortRecord::Header);
    store(next_,
          SortRecord::Header{static_cast<uint32_t>(group_end - key), static_cast<uint32_t>(key_end - key),
                             static_cast<uint32_t>(end - next_)});
    entries()[count_++].bytes = next_;
    next_ = end;
  }

  // A whole record, from parts that need no padding.
  using Parts = std::initializer_list<std::string_view>;
  void add(std::string_view group, Parts rest_of_key, Parts payload);

  // Between records. A lane takes one record even if it is larger than its memory, but need not keep it.
  void spill_if_oversized();

  // Once a sorter that keeps a limited number of ungrouped records has enough, it admits only lesser keys.
  bool has_cutoff() const { return !cutoff_.empty(); }
  bool admits(std::string_view key) const { return key < cutoff_; }

 private:
  friend class Sorter;
  static constexpr size_t kRecordOverhead = sizeof(SortRecord::Header) + kPadding;

  SortEntry* entries() const { return reinterpret_cast<SortEntry*>(entries_.data()); }
  size_t memory() const;
  bool is_full(size_t bytes) const;
  void fill_prefixes();
  void make_room(size_t bytes);
  std::span<const SortEntry> sort();
  void compact();
  void spill();
  void clear();

  Sorter* sorter_ = nullptr;
  Arena records_;
  char* next_ = nullptr;
  char* limit_ = nullptr;
  Buffer entries_;
  Buffer scratch_;
  size_t count_ = 0;
  size_t with_prefix_ = 0;
  size_t count_limit_ = 0;
  size_t compact_at_ = 0;
  std::string cutoff_;
};

// A morsel's first and last group, which may go on in its neighbours, and those between.
struct GroupEdges {
  std::span<const SortEntry> first;
  std::span<const SortEntry> whole;
  std::span<const SortEntry> last;  // Empty if the first is the only one.
};

struct SortedMorsel {
  std::span<const SortEntry> entries;
  uint64_t sequence;
  bool final;  // No morsel follows.

  GroupEdges edges() const;
  // An empty batch with this morsel's place in the order.
  Batch frame() const {
    Batch batch;
    batch.sequence = sequence;
    return batch;
  }
};

class Sorter {
 public:
  explicit Sorter(size_t memory);

  // While no lane is being filled. A step whose sorters take turns can so give each more of its share.
  void set_memory(size_t memory);

  // Only the first `records` of each group matter, so lanes may drop others. Some still come out.
  void keep_per_group(uint64_t records) { keep_per_group_ = records; }

  SortLane& lane(size_t worker_index) { return lanes_[worker_index]; }

  // Runs a pass over all records, in at least one morsel, while `out` wants more. Leaves the sorter empty.
  using Visit = std::function<void(const SortedMorsel&, Worker&)>;
  void drain(Driver& driver, Consumer& out, const Visit& visit);
  void drain(Driver& driver, const Visit& visit);

  // Adds records that were sorted elsewhere.
  void add_run(Run run);
  // Hands all records to `take`, in order, on this thread.
  void drain_serially(const std::function<void(std::span<const SortEntry>)>& take);

  size_t chunk_size() const { return chunk_size_; }
  uint64_t spilled_bytes() const { return files_.size(); }

 private:
  friend class SortLane;

  // `size` is about how many bytes it will have.
  RunWriter start_run(uint64_t size);
  void end_run(RunWriter& writer);
  void finish_lanes();
  void merge_some_runs(size_t fan_in);
  std::vector<Run> final_runs();
  void release();

  size_t memory_;
  size_t lane_memory_;
  size_t chunk_size_;
  uint64_t keep_per_group_ = kUnlimited;
  PerWorker<SortLane> lanes_;
  RunFiles files_;
  std::mutex mutex_;
  std::vector<Run> runs_;
  std::atomic<size_t> record_size_ = 1;  // A recent average.
};

// Tells where groups begin in records that arrive in key order.
class GroupTracker {
 public:
  // The number of earlier records in this one's group.
  uint64_t rank(SortRecord record) {
    if (rank_ != kUnlimited && record.group() == group_) return ++rank_;
    group_ = record.group();
    return rank_ = 0;
  }

 private:
  std::string group_;
  uint64_t rank_ = kUnlimited;
};

}  // namespace wring
