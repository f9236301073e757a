#include "io/read_ahead.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>

#include "base/budget.h"
#include "base/buffer.h"
#include "base/settings.h"
#include "io/spare_memory.h"
#include "io/waiting.h"

namespace wring {
namespace {

// A ring with one producer and one consumer, each copying outside the lock.
class Channel final : public ByteSource {
 public:
  Channel(std::function<void(Channel&)> producer, size_t size) {
    constexpr size_t kSmallest = 64 * kKiB;
    size = std::min(size, Reservation::limit() / 8);
    while (size > kSmallest && !reservation_.try_grow(size)) size /= 2;
    ring_.resize(std::max(size, kSmallest));
    thread_ = std::thread([this, producer = std::move(producer)] { run(producer); });
  }

  ~Channel() override {
    publish([this] { unwanted_ = true; });
    thread_.join();
  }

  size_t read(char* out, size_t capacity) override {
    wait_until([this] { return ready(); });
    const size_t size = std::min<uint64_t>(capacity, written_ - taken_);
    if (size == 0 && failure_) std::rethrow_exception(failure_);
    const size_t start = taken_ % ring_.size();
    const size_t before_wrap = std::min(size, ring_.size() - start);
    std::memcpy(out, ring_.data() + start, before_wrap);
    std::memcpy(out + before_wrap, ring_.data(), size - before_wrap);
    publish([&] { taken_ += size; });
    return size;
  }

  bool ready() override { return ended_ || written_ > taken_; }

  // Waits for room, and offers a part of it, so that the consumer need not wait for the whole ring to fill.
  std::span<char> prepare() {
    const size_t step = std::min(ring_.size() / 4, 256 * kKiB);
    wait_until([&] { return unwanted_ || ring_.size() - (written_ - taken_) >= step; });
    throw_if_unwanted();
    const size_t start = written_ % ring_.size();
    return {ring_.data() + start, std::min(step, ring_.size() - start)};
  }

  void commit(size_t size) {
    publish([&] { written_ += size; });
  }

 private:
  void run(const std::function<void(Channel&)>& producer) {
    stop_thread_on(unwanted_);
    try {
      producer(*this);
    } catch (...) {
      failure_ = std::current_exception();
    }
    publish([this] { ended_ = true; });
  }

  template <class Change>
  void publish(Change change) {
    {
      const std::lock_guard lock(mutex_);
      change();
    }
    changed_.notify_all();
  }

  template <class Test>
  void wait_until(Test test) {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, kWaitSlice, test)) throw_if_unwanted();
  }

  SpareMemory reservation_;
  Buffer ring_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<uint64_t> written_ = 0;
  std::atomic<uint64_t> taken_ = 0;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> unwanted_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<ByteSource> pull_from(std::function<void(const PushBytes&)> producer, size_t buffer_size) {
  const auto fill = [producer = std::move(producer)](Channel& channel) {
    producer([&channel](std::string_view bytes) {
      while (!bytes.empty()) {
        const std::span<char> room = channel.prepare();
        const size_t size = bytes.copy(room.data(), room.size());
        channel.commit(size);
        bytes.remove_prefix(size);
      }
    });
  };
  return std::make_unique<Channel>(fill, buffer_size);
}

std::unique_ptr<ByteSource> read_ahead(std::unique_ptr<ByteSource> source, size_t buffer_size) {
  auto fill = [shared = std::shared_ptr(std::move(source))](Channel& channel) {
    for (size_t size = 1; size > 0; channel.commit(size)) {
      const std::span<char> room = channel.prepare();
      size = shared->read(room.data(), room.size());
    }
  };
  return std::make_unique<Channel>(std::move(fill), buffer_size);
}

}  // namespace wring
