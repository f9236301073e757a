#include "steps/write/block_queue.h"

#include <algorithm>

#include "base/settings.h"
#include "exec/pass.h"
#include "steps/write/reorder.h"

namespace wring {
namespace {

// For all writes together, so that a run with many takes little more than a run with one.
std::mutex spare_mutex;
std::vector<Buffer> spare_buffers;
std::atomic<size_t> compressors_wanted = 0;

// Beyond this, each block gets a compressor of its own, and none waits for one.
size_t most_compressors() {
  constexpr size_t kCompressorMemory = 2 * kMiB;
  return std::max<size_t>(settings().memory / 8 / kCompressorMemory, 2 * size_t{worker_count()});
}

}  // namespace

BlockQueue::BlockQueue(const Compression& compression)
    : compression_(compression), compressors_(worker_count()) {}

void BlockQueue::push(ByteSink& sink, Action action, Buffer bytes) {
  if (action == Action::compress && compression_.codec == Codec::none) action = Action::write;
  const std::lock_guard lock(mutex_);
  blocks_.push_back({&sink, action, std::move(bytes)});
  if (action == Action::compress) unclaimed_.push_back(&blocks_.back());
}

void BlockQueue::work(size_t worker, size_t left_as_chores) {
  if (compressors_wanted > most_compressors()) left_as_chores = 0;
  std::unique_lock lock(mutex_);
  for (;;) {
    if (can_write()) {
      write_front(lock);
    } else if (unclaimed_.size() > (blocks_.size() < write_queue_limit() ? left_as_chores : 0)) {
      compress_next(worker, lock);
    } else if (blocks_.size() >= write_queue_limit()) {
      wait_unless_cancelled(moved_, lock);
    } else {
      return;
    }
  }
}

bool BlockQueue::do_one(size_t worker) {
  std::unique_lock lock(mutex_);
  if (unclaimed_.empty()) return false;
  compress_next(worker, lock);
  // Another worker may be waiting for the queue to shorten.
  while (can_write()) write_front(lock);
  return true;
}

void BlockQueue::finish() {
  constexpr size_t kWorthAThread = 64 * kKiB;
  size_t bytes = 0;
  for (const Block* block : unclaimed_) bytes += block->bytes.size();
  const size_t threads = std::min({bytes / kWorthAThread, unclaimed_.size(), compressors_.size()});
  in_parallel(std::max<size_t>(threads, 1), [this](size_t worker) { work(worker); });
}

void BlockQueue::compress_next(size_t worker, std::unique_lock<std::mutex>& lock) {
  Block& block = *unclaimed_.front();
  unclaimed_.pop_front();
  lock.unlock();
  throw_if_cancelled();
  std::unique_ptr<Compressor> compressor = std::move(compressors_[worker]);
  const bool is_kept = compressor || compressors_wanted++ < most_compressors();
  if (!compressor) compressor = make_compressor(compression_);
  Buffer compressed = take_buffer();
  compressor->compress(block.bytes.view(), compressed);
  if (is_kept) compressors_[worker] = std::move(compressor);
  recycle(std::exchange(block.bytes, std::move(compressed)));
  lock.lock();
  block.action = Action::write;
}

void BlockQueue::write_front(std::unique_lock<std::mutex>& lock) {
  Block block = std::move(blocks_.front());
  blocks_.pop_front();
  writing_ = true;
  lock.unlock();
  moved_.notify_all();
  if (block.action == Action::close) {
    block.sink->close();
  } else {
    block.sink->write(block.bytes.view());
    bytes_written_ += block.bytes.size();
  }
  recycle(std::move(block.bytes));
  lock.lock();
  writing_ = false;
}

Buffer BlockQueue::take_buffer() {
  const std::lock_guard lock(spare_mutex);
  if (spare_buffers.empty()) return {};
  Buffer buffer = std::move(spare_buffers.back());
  spare_buffers.pop_back();
  return buffer;
}

void BlockQueue::recycle(Buffer buffer) {
  // One that a huge record stretched is not worth keeping.
  const size_t largest = std::max(settings().memory / 64, 4 * settings().block_size);
  if (buffer.capacity() == 0 || buffer.capacity() > largest) return;
  buffer.clear();
  const std::lock_guard lock(spare_mutex);
  if (spare_buffers.size() < 3 * write_queue_limit()) spare_buffers.push_back(std::move(buffer));
}

}  // namespace wring
