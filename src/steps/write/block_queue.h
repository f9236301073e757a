#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include "exec/stream.h"
#include "io/compressor.h"

namespace wring {

// Blocks on their way to sinks. Any number of workers compress them at once; one at a time writes them, in
// the order in which they were pushed. It has no thread of its own: workers lend theirs through work().
class BlockQueue final : public Chores {
 public:
  enum class Action { compress, write, close };

  explicit BlockQueue(const Compression& compression);

  // Never waits; the pusher calls work() soon after.
  void push(ByteSink& sink, Action action, Buffer bytes = {});
  // Does all that no other worker is doing, but for compressing a few blocks, and returns once the queue is
  // short.
  void work(size_t worker, size_t left_as_chores = 0);
  bool do_one(size_t worker) override;
  // Empties the queue, on several threads if that pays.
  void finish();

  // Buffers go round, so that they stay mapped and cached.
  static Buffer take_buffer();
  static void recycle(Buffer buffer);

  uint64_t bytes_written() const { return bytes_written_; }

 private:
  struct Block {
    ByteSink* sink;
    Action action;
    Buffer bytes;
  };

  bool can_write() const {
    return !writing_ && !blocks_.empty() && blocks_.front().action != Action::compress;
  }
  void compress_next(size_t worker, std::unique_lock<std::mutex>& lock);
  void write_front(std::unique_lock<std::mutex>& lock);

  Compression compression_;
  // Per worker, made on first use, and kept if they fit.
  std::vector<std::unique_ptr<Compressor>> compressors_;
  std::mutex mutex_;
  std::condition_variable moved_;
  std::deque<Block> blocks_;
  std::deque<Block*> unclaimed_;  // Those that wait for a compressor.
  bool writing_ = false;
  std::atomic<uint64_t> bytes_written_ = 0;
};

}  // namespace wring
