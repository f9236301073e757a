#pragma once

#include <atomic>

#include "exec/turnstile.h"
#include "steps/read/tables.h"

namespace wring {

// A stretch of one table's bytes, which probably starts and ends between records.
struct Claim {
  uint64_t index = 0;
  std::shared_ptr<Table> table;  // Null if the next one failed to open.
  bool is_first = false;         // Of its table.
  bool is_last = false;
  bool at_end = false;         // Of the stream, which the last claim of a piece need not be.
  std::exception_ptr failure;  // Stands after the bytes.
};

// Hands out the tables' bytes in order. Only a stream's reading, and so its inflating, is done under the
// lock.
class BlockClaimer {
 public:
  explicit BlockClaimer(Tables& tables) : tables_(tables) {}

  // Fills `block` with about `size` bytes. Nothing once the input has ended or stop() was called.
  std::optional<Claim> claim(Buffer& block, size_t size);
  // A hint that claim() would have to wait.
  bool is_busy() const { return is_streaming_; }
  bool is_done() const { return done_; }
  void stop();
  // Later guesses look further back.
  void report_wrong_guess() { window_size_ = 32 * kKiB; }

 private:
  size_t cut_file(size_t size);
  void read_stream(Buffer& block, size_t size, Claim& claim);
  size_t cut_stream(std::string_view text) const;

  Tables& tables_;
  ClaimLock lock_;
  std::atomic<bool> done_ = false;
  std::atomic<bool> is_streaming_ = false;
  std::atomic<size_t> window_size_ = 2 * kKiB;
  uint64_t next_index_ = 0;
  std::shared_ptr<Table> table_;
  uint64_t offset_ = 0;  // In the table's stream, of what is not yet claimed.
  Buffer window_;
  Buffer tail_;  // Read from a stream, but past the last cut.
};

}  // namespace wring
