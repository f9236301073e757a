#include "io/input_pipe.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/settings.h"
#include "io/waiting.h"

namespace wring {
namespace {

using Pipes = std::vector<std::shared_ptr<InputPipe>>;

struct Registry {
  std::mutex mutex;
  Pipes pipes;  // Not devices: nobody is stuck writing to those.
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

Pipes registered_pipes() {
  const std::lock_guard lock(registry().mutex);
  return registry().pipes;
}

}  // namespace

InputPipe::InputPipe(Descriptor descriptor, std::string name, std::unique_ptr<Child> child)
    : descriptor_(std::move(descriptor)), name_(std::move(name)), child_(std::move(child)) {}

std::shared_ptr<InputPipe> InputPipe::adopt(Descriptor descriptor, std::string name,
                                            std::unique_ptr<Child> child) {
  const int number = descriptor.get();
  std::shared_ptr<InputPipe> pipe(new InputPipe(std::move(descriptor), std::move(name), std::move(child)));
  struct stat status = {};
  if (fstat(number, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))) {
    enlarge_pipe(number);
    pipe->counted_.emplace(CountedPipe::Direction::input, is_named_fifo(number));
    const std::lock_guard lock(registry().mutex);
    registry().pipes.push_back(pipe);
  }
  return pipe;
}

// Polls first, because the descriptor may be a blocking one, and a FIFO whose writer is yet to come reads as
// ended.
std::optional<size_t> InputPipe::read_now(char* out, size_t capacity) {
  if (!poll_one(descriptor_.get(), POLLIN, 0)) return std::nullopt;
  const ssize_t size = ::read(descriptor_.get(), out, capacity);
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  if (size < 0) throw_cannot("read", name_);
  if (size == 0) {
    descriptor_.close();
    counted_.reset();
    ended_ = true;
  }
  return size;
}

size_t InputPipe::read(char* out, size_t capacity) {
  std::unique_lock lock(mutex_);
  for (const Clock::time_point start = Clock::now();; wait_and_drain_others(Clock::now() - start)) {
    if (abandoned_) throw Cancelled();
    throw_if_unwanted();
    if (!spool_.empty()) {
      const size_t size = spool_.front().copy(out, capacity);
      spool_.pop(size);
      return size;
    }
    if (const size_t size = ended_ ? 0 : read_now(out, capacity).value_or(0)) return size;
    if (ended_ && (!child_ || child_->succeeded())) break;
    if (child_) child_->attend();
  }
  child_.reset();
  lock.unlock();
  close_all_if_unwanted();
  return 0;
}

bool InputPipe::ready() {
  const std::lock_guard lock(mutex_);
  return !spool_.empty() || (ended_ ? !child_ : poll_one(descriptor_.get(), POLLIN, 0));
}

void InputPipe::wait_and_drain_others(Clock::duration silence) {
  std::vector<pollfd> requests = {{descriptor_.get(), POLLIN, 0}};
  for (const auto& other : registered_pipes()) {
    if (other.get() == this) continue;
    const std::unique_lock lock(other->mutex_, std::try_to_lock);
    if (lock && other->drain(silence)) requests.push_back({other->descriptor_.get(), POLLIN, 0});
  }
  // A command's exit, which is all that is awaited after the end, usually follows at once.
  const bool exit_is_near = ended_ && silence < kWaitSlice;
  poll(requests.data(), requests.size(), exit_is_near ? 1 : kWaitSlice.count());
}

// Returns whether it would take more.
bool InputPipe::drain(Clock::duration silence) {
  constexpr size_t kStep = 256 * kKiB;
  if (!descriptor_ || !(abandoned_ || spool_.accepts(kStep, silence))) return false;
  if (child_) child_->attend();
  Buffer bytes(kStep);
  bytes.resize(read_now(bytes.data(), kStep).value_or(0));
  if (!abandoned_) spool_.append(bytes.view());
  return !ended_;
}

void InputPipe::abandon() {
  abandoned_ = true;
  close_all_if_unwanted();
}

void InputPipe::close_all_if_unwanted() {
  Pipes closing;
  {
    const std::lock_guard lock(registry().mutex);
    Pipes& pipes = registry().pipes;
    std::erase_if(pipes, [](const auto& pipe) { return pipe->ended_.load(); });
    if (std::ranges::all_of(pipes, [](const auto& pipe) { return pipe->abandoned_.load(); })) {
      closing.swap(pipes);
    }
  }
  for (const auto& pipe : closing) {
    const std::lock_guard lock(pipe->mutex_);
    pipe->child_.reset();
    pipe->descriptor_.close();
    pipe->counted_.reset();
  }
}

}  // namespace wring
