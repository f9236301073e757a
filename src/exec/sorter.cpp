#include "exec/sorter.h"

#include <bit>

#include "base/resident.h"
#include "exec/run_merger.h"
#include "exec/turnstile.h"

namespace wring {
namespace {

constexpr size_t kFewestToCompact = 8192;
constexpr size_t kMostInLane = size_t{1} << 31;

// Records in a morsel: about a block of them, but on no more pages than the TLB holds, as each is visited
// again.
size_t morsel_records(size_t record_size) {
  return std::clamp<size_t>(settings().block_size / record_size, 1,
                            std::min<size_t>(batch_record_limit(), 1024));
}

class MergeSource final : public Source {
 public:
  MergeSource(std::vector<Run> runs, bool reads_ahead, size_t records, const Sorter::Visit& visit)
      : merger_(std::move(runs), reads_ahead), records_(records), visit_(visit) {}

  bool produce(Worker& worker, Consumer& /*out*/) override {
    std::unique_lock lock(lock_);
    if (ended_) return false;
    ended_ = true;  // If a read fails, the merger is of no use to the other workers.
    const MergeRange range = merger_.claim(records_);
    const uint64_t sequence = worker.first_sequence + claimed_++;
    const bool final = ended_ = merger_.done();
    // As in a read, the others wait until an oversized record is gone.
    const size_t longest = range.longest_record();
    const bool is_huge = is_oversized(longest);
    if (!is_huge) lock.unlock();
    require_room_for_copies(longest, 3);
    visit_({range.merge(worker.arena), sequence, final}, worker);
    if (is_huge) worker.arena = Arena();
    merger_.read_ahead(range);
    return true;
  }
  bool exhausted() const override { return ended_; }

 private:
  ClaimLock lock_;
  RunMerger merger_;
  size_t records_;
  const Sorter::Visit& visit_;
  uint64_t claimed_ = 0;
  bool ended_ = false;
};

void merge_serially(std::vector<Run> runs, const std::function<void(std::span<const SortEntry>)>& take) {
  Arena arena;
  for (RunMerger merger(std::move(runs), false); !merger.done(); arena.clear()) {
    throw_if_cancelled();
    take(merger.claim(1).merge(arena));
  }
}

}  // namespace

void SortLane::add(std::string_view group, Parts rest_of_key, Parts payload) {
  size_t bytes = group.size();
  for (const std::string_view part : rest_of_key) bytes += part.size();
  for (const std::string_view part : payload) bytes += part.size();
  char* const group_end = std::copy(group.begin(), group.end(), begin(bytes));
  char* end = group_end;
  for (const std::string_view part : rest_of_key) end = std::copy(part.begin(), part.end(), end);
  char* const key_end = end;
  for (const std::string_view part : payload) end = std::copy(part.begin(), part.end(), end);
  commit(group_end, key_end, end);
}

size_t SortLane::memory() const {
  return records_.used() + count_ * (sizeof(SortEntry) + kSortScratchPerEntry);
}

// Where a spill would end the run, the shares that other steps leave unused count too.
bool SortLane::is_full(size_t bytes) const {
  if (settings().max_tmp > 0) return memory() + bytes > sorter_->lane_memory_;
  return memory_is_full(bytes + count_ * kSortScratchPerEntry * sorter_->lanes_.size());
}

// Done a while after the records were written, as reading a key that was just stored in parts stalls.
void SortLane::fill_prefixes() {
  for (SortEntry& entry : std::span(entries() + with_prefix_, count_ - with_prefix_))
    entry = SortEntry::of(entry.bytes);
  with_prefix_ = count_;
}

// Room is given out a little at a time, so that begin() need not add up the lane's memory.
void SortLane::make_room(size_t bytes) {
  const size_t step = std::min(sorter_->lane_memory_ / 32, 256 * kKiB);
  if (next_ != nullptr) records_.shrink_to(next_);
  fill_prefixes();
  const bool full = is_full(bytes) || count_ > kMostInLane;
  const bool worth_compacting =
      count_ >= compact_at_ && (count_ >= kFewestToCompact || memory() + bytes > sorter_->lane_memory_);
  if (sorter_->keep_per_group_ != kUnlimited && (full || worth_compacting)) {
    compact();
  } else if (full && count_ > 0) {
    spill();
  }
  const size_t room = std::max(step, bytes + kRecordOverhead);
  next_ = records_.array<char>(room);
  limit_ = next_ + room;
  count_limit_ = count_ + step / 64 + 1;
  entries_.reserve(count_limit_ * sizeof(SortEntry));
}

std::span<const SortEntry> SortLane::sort() {
  if (count_ == 0) return {};
  fill_prefixes();
  sorter_->record_size_ = records_.used() / count_ + 1;
  scratch_.reserve(count_ * kSortScratchPerEntry);
  sort_entries({entries(), count_}, scratch_.data());
  if (sorter_->keep_per_group_ != kUnlimited) {
    const std::span<const SortEntry> all(entries(), count_);
    GroupTracker groups;
    count_ = 0;
    for (size_t i = 0; i < all.size(); ++i) {
      prefetch_ahead(all, i);
      if (groups.rank(all[i].record()) < sorter_->keep_per_group_) entries()[count_++] = all[i];
    }
    with_prefix_ = count_;
  }
  return {entries(), count_};
}

// Drops the records past their group's limit, if that frees enough to be worth it, and spills otherwise.
void SortLane::compact() {
  const size_t before = count_;
  const std::span<const SortEntry> kept = sort();
  if (!kept.empty() && kept.size() == sorter_->keep_per_group_ && kept.back().record().group().empty()) {
    cutoff_ = kept.back().record().key();
  }
  size_t bytes = 0;
  for (const SortEntry& entry : kept) bytes += entry.record().bytes().size();
  compact_at_ = count_ * 4;
  if (is_full(bytes) && bytes > sorter_->lane_memory_ / 8) return spill();
  if (count_ == before) return;
  Buffer copy(bytes);
  for (const SortEntry& entry : kept) copy.append(entry.record().bytes());
  records_.clear();
  const char* record = copy.data();
  for (size_t i = 0; i < count_; ++i) {
    const std::string_view moved = records_.copy(SortRecord(record).bytes());
    entries()[i].bytes = moved.data();
    record += moved.size();
  }
}

void SortLane::spill() {
  RunWriter writer = sorter_->start_run(records_.used());
  writer.add(sort());
  sorter_->end_run(writer);
  clear();
}

void SortLane::spill_if_oversized() {
  if (count_ != 1 || settings().max_tmp == 0) return;
  const size_t size = entries()[0].record().bytes().size();
  if (is_oversized(size) && size > sorter_->lane_memory_) spill();
}

void SortLane::clear() {
  records_.clear_and_trim();
  next_ = limit_ = nullptr;
  count_ = with_prefix_ = 0;
}

GroupEdges SortedMorsel::edges() const {
  if (entries.empty()) return {};
  const auto group_of = [](const SortEntry& entry) { return entry.record().group(); };
  const auto first_end = std::partition_point(entries.begin(), entries.end(), [&](const SortEntry& entry) {
    return group_of(entry) == group_of(entries.front());
  });
  const auto last_begin = std::partition_point(first_end, entries.end(), [&](const SortEntry& entry) {
    return group_of(entry) != group_of(entries.back());
  });
  return {{entries.begin(), first_end}, {first_end, last_begin}, {last_begin, entries.end()}};
}

Sorter::Sorter(size_t memory)
    : chunk_size_(std::clamp(memory / 1024, std::min(memory / 32, 8 * kKiB), 256 * kKiB)) {
  set_memory(memory);
  release();
}

void Sorter::set_memory(size_t memory) {
  memory_ = memory;
  lane_memory_ = memory / worker_count();
}

void Sorter::release() {
  for (SortLane& lane : lanes_) {
    lane = SortLane();
    lane.sorter_ = this;
    lane.records_ = Arena(std::clamp(std::bit_floor(lane_memory_ / 8), 16 * kKiB, 32 * kMiB));
  }
}

RunWriter Sorter::start_run(uint64_t size) {
  return {chunk_size_, [this, size, written = uint64_t{0}](std::string_view bytes) mutable {
            const uint64_t before = std::exchange(written, written + bytes.size());
            return files_.append(bytes, static_cast<double>(before) / static_cast<double>(size + 1));
          }};
}

void Sorter::end_run(RunWriter& writer) {
  add_run(file_run(writer.finish(), [this](const ChunkExtent& chunk, char* out) {
    files_.take(chunk.offset, out, chunk.size);
  }));
}

void Sorter::add_run(Run run) {
  const std::lock_guard lock(mutex_);
  runs_.push_back(std::move(run));
}

void Sorter::finish_lanes() {
  std::vector<SortLane*> filled;
  size_t records = 0;
  size_t bytes = 0;
  for (SortLane& lane : lanes_) {
    if (lane.count_ > 0) filled.push_back(&lane);
    records += lane.count_;
    bytes += lane.memory();
  }
  // Once anything has spilled, the lanes' memory is needed for reading it back.
  const bool spills =
      !runs_.empty() || (bytes > memory_ + memory_ / 16 && records > filled.size() && settings().max_tmp > 0);
  const auto finish_lane = [&](size_t index) {
    SortLane& lane = *filled[index];
    if (spills) return lane.spill();
    const std::span<const SortEntry> sorted = lane.sort();
    lane.scratch_ = Buffer();
    add_run(memory_run(sorted, std::max<size_t>(morsel_records(record_size_) / filled.size(), 1)));
  };
  if (records > kFewestToCompact) {
    in_parallel(filled.size(), finish_lane);
  } else {
    for (size_t i = 0; i < filled.size(); ++i) finish_lane(i);
  }
  if (spills) release();
}

// As few as bring the number of runs down to `fan_in`, or as many as fit in memory together.
void Sorter::merge_some_runs(size_t fan_in) {
  constexpr size_t kFewestForAThread = 8;
  const size_t excess = runs_.size() - fan_in;
  const size_t threads = std::clamp<size_t>(std::min(fan_in, excess) / kFewestForAThread, 1, lanes_.size());
  const size_t each = std::min(fan_in / threads, (excess + threads - 1) / threads + 1);
  const auto end = runs_.begin() + static_cast<ptrdiff_t>(threads * each);
  std::vector<Run> chosen(std::make_move_iterator(runs_.begin()), std::make_move_iterator(end));
  runs_.erase(runs_.begin(), end);
  in_parallel(threads, [&](size_t thread) {
    std::vector<Run> some;
    uint64_t size = 0;
    for (Run& run : std::span(chosen).subspan(thread * each, each))
      size += some.emplace_back(std::move(run)).stored_size;
    RunWriter writer = start_run(size);
    merge_serially(std::move(some), [&](std::span<const SortEntry> entries) { writer.add(entries); });
    end_run(writer);
  });
  files_.close_finished();
}

std::vector<Run> Sorter::final_runs() {
  finish_lanes();
  size_t largest_chunk = 0;
  for (const Run& run : runs_) largest_chunk = std::max(largest_chunk, run.chunk_memory);
  // Beside each run's current chunk, workers hold earlier ones.
  const size_t fan_in = largest_chunk == 0 ? SIZE_MAX : std::max<size_t>(memory_ / (2 * largest_chunk), 2);
  while (runs_.size() > fan_in) merge_some_runs(fan_in);
  return std::exchange(runs_, {});
}

void Sorter::drain(Driver& driver, Consumer& out, const Visit& visit) {
  std::vector<Run> runs = final_runs();
  const Visit visit_and_tidy = [&](const SortedMorsel& morsel, Worker& worker) {
    prefetch_first(morsel.entries);
    visit(morsel, worker);
    files_.close_finished();
  };
  size_t chunk_memory = 0;
  for (const Run& run : runs) chunk_memory += run.chunk_memory;
  // Chunks go cold while they wait, which costs two workers more than the lock does.
  const bool reads_ahead = lanes_.size() > 2 && chunk_memory > 0 && 3 * chunk_memory <= memory_;
  MergeSource source(std::move(runs), reads_ahead, morsel_records(record_size_), visit_and_tidy);
  driver.pump(source, out);
  release();
  files_.clear();
}

void Sorter::drain(Driver& driver, const Visit& visit) {
  struct Everything final : Consumer {
    void consume(const Batch& /*batch*/, Worker& /*worker*/) override {}
  } everything;
  drain(driver, everything, visit);
}

void Sorter::drain_serially(const std::function<void(std::span<const SortEntry>)>& take) {
  merge_serially(final_runs(), take);
  release();
  files_.clear();
}

}  // namespace wring
