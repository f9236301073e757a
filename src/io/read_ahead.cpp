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

thread_local bool fills_a_channel = false;

// Fresh pages cost as much as inflating into them, so a channel leaves its ring to the next, for as long as
// any channel is open.
class RingStore {
 public:
  struct Ring {
    SpareMemory reservation;
    Buffer bytes;
  };

  static std::shared_ptr<RingStore> shared() {
    static std::weak_ptr<RingStore> current;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<RingStore> store = current.lock();
    if (!store) current = store = std::make_shared<RingStore>();
    return store;
  }

  std::unique_ptr<Ring> take(size_t size) {
    constexpr size_t kSmallest = 64 * kKiB;
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Ring> ring = left_ ? std::move(left_) : std::make_unique<Ring>();
    const size_t held = ring->reservation.size();
    size = std::min(size, Reservation::limit() / 8);
    while (size > std::max(held, kSmallest) && !ring->reservation.try_grow(size - held)) size /= 2;
    ring->bytes.resize(std::max(size, kSmallest));
    return ring;
  }

  void leave(std::unique_ptr<Ring> ring) {
    const std::lock_guard lock(mutex_);
    left_.swap(ring);
  }

 private:
  static inline std::mutex mutex_;
  std::unique_ptr<Ring> left_;
};

// A ring with one producer and one consumer, each copying outside the lock.
class Channel final : public ByteSource {
 public:
  Channel(std::function<void(Channel&)> producer, size_t size, bool never_waits)
      : never_waits_(never_waits),
        memory_(store_->take(size)),
        ring_(memory_->bytes.data(), memory_->bytes.size()) {
    thread_ = std::thread([this, producer = std::move(producer)] { run(producer); });
  }

  ~Channel() override {
    publish([this] { unwanted_ = true; });
    thread_.join();
    store_->leave(std::move(memory_));
  }

  size_t read(char* out, size_t capacity) override {
    // A file's reads are whole, so that where its blocks are cut does not depend on timing.
    if (never_waits_) capacity = std::min(capacity, ring_.size() / 2);
    wait_until([&] { return holds(never_waits_ ? capacity : 1); });
    const size_t size = std::min<uint64_t>(capacity, written_ - taken_);
    if (size == 0 && failure_) std::rethrow_exception(failure_);
    const size_t start = taken_ % ring_.size();
    const size_t before_wrap = std::min(size, ring_.size() - start);
    std::memcpy(out, ring_.data() + start, before_wrap);
    std::memcpy(out + before_wrap, ring_.data(), size - before_wrap);
    publish([&] { taken_ += size; });
    return size;
  }

  bool ready() override { return never_waits_ || holds(1); }
  bool never_waits() const override { return never_waits_; }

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
  bool holds(size_t size) const { return ended_ || written_ - taken_ >= size; }

  void run(const std::function<void(Channel&)>& producer) {
    stop_thread_on(unwanted_);
    fills_a_channel = true;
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

  bool never_waits_;
  std::shared_ptr<RingStore> store_ = RingStore::shared();
  std::unique_ptr<RingStore::Ring> memory_;
  std::span<char> ring_;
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
  return std::make_unique<Channel>(fill, buffer_size, false);
}

std::unique_ptr<ByteSource> read_ahead(std::unique_ptr<ByteSource> source, size_t buffer_size) {
  const bool never_waits = source->never_waits();
  auto fill = [shared = std::shared_ptr(std::move(source))](Channel& channel) {
    for (size_t size = 1; size > 0; channel.commit(size)) {
      const std::span<char> room = channel.prepare();
      size = shared->read(room.data(), room.size());
    }
  };
  return std::make_unique<Channel>(std::move(fill), buffer_size, never_waits);
}

bool is_reading_ahead() { return fills_a_channel; }

}  // namespace wring
