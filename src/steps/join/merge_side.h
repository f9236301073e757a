// One sorted input of a merge, as chunks of self-contained rows whose order has been verified.
#pragma once

#include <condition_variable>
#include <deque>

#include "base/settings.h"
#include "exec/turnstile.h"
#include "steps/sort_keys.h"

namespace wring {

struct MergeRow {
  Field order_key;
  Field key;  // Missing if any part is.
  Field line;
  Field stand_in;
  Place place = kNowhere;

  MergeRow copied(Arena& arena) const;
};

// The key's values, for a message.
std::string show_key(const Field& key, size_t parts);
// For keys that sort as equal but differ in bytes.
std::string ambiguous_keys(const MergeRow& a, const MergeRow& b, size_t parts);

// Checks that rows are in order: within a batch in parallel, and from batch to batch in turn.
class OrderCheck {
 public:
  explicit OrderCheck(size_t key_parts) : key_parts_(key_parts) {}

  void check_within(const MergeRow* rows, Batch& batch) const;
  void check_continues(const MergeRow* rows, Batch& batch);

 private:
  bool follows(const MergeRow& previous, const MergeRow& row, size_t index, Batch& batch) const;

  size_t key_parts_;
  std::optional<MergeRow> last_;
  Arena last_text_;
};

struct MergeChunk {
  Arena text;
  std::vector<MergeRow> rows;
  std::exception_ptr fault;  // Follows the rows.
};

// Carries the right side's chunks from its thread to the left's.
class ChunkQueue {
 public:
  explicit ChunkQueue(size_t memory) : memory_(memory) {}

  void push(std::shared_ptr<const MergeChunk> chunk);
  // Waits a moment, and tells whether pop() would still have to.
  bool is_stalled();
  // Null after the last.
  std::shared_ptr<const MergeChunk> pop();
  // From either end: nothing more will come, or nothing more will be taken.
  void close();
  bool is_closed() const { return closed_; }

 private:
  template <class Ready>
  void wait(std::unique_lock<std::mutex>& lock, const Ready& ready);

  size_t memory_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<const MergeChunk>> chunks_;
  size_t bytes_ = 0;
  std::atomic<bool> closed_ = false;
};

}  // namespace wring
