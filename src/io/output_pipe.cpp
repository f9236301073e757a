#include "io/output_pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/counters.h"
#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "io/waiting.h"

namespace wring {

OutputPipe::OutputPipe(std::string name, bool is_named) : name_(std::move(name)) {
  counted_.emplace(CountedPipe::Direction::output, is_named);
}

std::unique_ptr<OutputPipe> OutputPipe::for_fifo(const std::string& path) {
  std::unique_ptr<OutputPipe> pipe(new OutputPipe(path, true));
  pipe->unopened_fifo_ = path;
  if (!pipe->try_open()) pipe->start_thread();
  return pipe;
}

std::unique_ptr<OutputPipe> OutputPipe::for_inherited(int descriptor, const std::string& name) {
  std::unique_ptr<OutputPipe> pipe(new OutputPipe(name, is_named_fifo(descriptor)));
  pipe->is_standard_output_ = descriptor == STDOUT_FILENO;
  // O_NONBLOCK on the descriptor itself would affect every process that shares it.
  pipe->descriptor_ = open_path(proc_path(descriptor), O_WRONLY | O_NONBLOCK);
  if (!pipe->descriptor_) {
    struct stat status = {};
    pipe->descriptor_ = duplicate(descriptor);
    if (fstat(pipe->descriptor_.get(), &status) != 0) throw_cannot("write", name);
    pipe->is_socket_ = S_ISSOCK(status.st_mode);
    pipe->blocks_ = !pipe->is_socket_;
  }
  enlarge_pipe(descriptor);
  return pipe;
}

std::unique_ptr<OutputPipe> OutputPipe::for_command(const OutputSpec& spec) {
  std::unique_ptr<OutputPipe> pipe(new OutputPipe(Child::describe(spec.text), false));
  pipe->child_ = std::make_unique<Child>(Child::Role::sink, spec.text, spec.environment);
  pipe->descriptor_ = pipe->child_->take_pipe();
  enlarge_pipe(pipe->descriptor_.get());
  return pipe;
}

OutputPipe::~OutputPipe() {
  stopping_ = true;
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
  // Lets go a reader that has only just begun to wait.
  if (!unopened_fifo_.empty()) open_path(unopened_fifo_, O_WRONLY | O_NONBLOCK);
}

bool OutputPipe::try_open() {
  descriptor_ = open_path(unopened_fifo_, O_WRONLY | O_NONBLOCK);
  if (!descriptor_ && errno == ENXIO) return false;
  if (!descriptor_) throw_cannot("write", name_);
  unopened_fifo_.clear();
  enlarge_pipe(descriptor_.get());
  return true;
}

// Never waits for room. Returns the number of bytes disposed of.
size_t OutputPipe::try_write(std::string_view bytes) {
  if (abandoned_) return bytes.size();
  if (blocks_) {
    if (!poll_one(descriptor_.get(), POLLOUT, 0)) return 0;
    bytes = bytes.substr(0, PIPE_BUF);
  }
  const ssize_t size = is_socket_ ? send(descriptor_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT)
                                  : ::write(descriptor_.get(), bytes.data(), bytes.size());
  if (size >= 0) {
    last_progress_ = Clock::now();
    return size;
  }
  if (errno == EAGAIN || errno == EINTR) return 0;
  if (errno != EPIPE && errno != ECONNRESET) throw_cannot("write", name_);
  if (!is_standard_output_) throw_reader_left();
  abandoned_ = true;
  return bytes.size();
}

void OutputPipe::throw_reader_left() {
  if (!child_) throw Error("cannot write {}: its reader left before the end", printable(name_));
  // A failed command's status says more than its closed pipe does, and follows it closely.
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  while (!child_->succeeded() && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  throw Error("{} stopped reading before the end of its input", name_);
}

void OutputPipe::wait_for_room(std::unique_lock<std::mutex>& lock) {
  const int number = descriptor_.get();
  lock.unlock();
  poll_one(number, POLLOUT, kWaitSlice.count());
  lock.lock();
}

bool OutputPipe::should_spool(size_t size) {
  // A FIFO takes as much before its reader comes as after, so an early failure does not wait for the reader.
  if (!unopened_fifo_.empty() && spool_.size() + size <= kMiB && SpareMemory::has_room(kMiB)) return true;
  return counted_ && counted_->could_deadlock() && spool_.accepts(size, Clock::now() - last_progress_);
}

void OutputPipe::write(std::string_view bytes) {
  counters().output_bytes += bytes.size();
  std::unique_lock lock(mutex_);
  if (spool_.empty()) last_progress_ = Clock::now();
  while (!bytes.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    const bool is_direct = descriptor_ && spool_.empty();
    if (is_direct) bytes.remove_prefix(try_write(bytes));
    if (bytes.empty() || abandoned_) return;
    if (should_spool(bytes.size())) {
      spool_.append(bytes);
      return start_thread();
    }
    throw_if_unwanted();
    if (child_) child_->attend();
    if (is_direct) {
      wait_for_room(lock);
    } else {
      changed_.wait_for(lock, kWaitSlice);
    }
  }
}

void OutputPipe::close() {
  if (!child_) release();
}

void OutputPipe::release() {
  const std::lock_guard lock(mutex_);
  ending_ = true;
  end_when_empty();
}

void OutputPipe::end_when_empty() {
  if (!ending_ || !descriptor_ || !spool_.empty()) return;
  descriptor_.close();
  if (child_) child_->end_input();
  if (is_standard_output_ && !CountedPipe::is_only_output()) {
    // The reader may go on to another of our pipes only after the end of this one.
    dup2(open_path("/dev/null", O_WRONLY).get(), STDOUT_FILENO);
  }
  counted_.reset();
}

bool OutputPipe::finished() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (child_) child_->attend();
  return (!child_ || child_->succeeded()) && !counted_;
}

void OutputPipe::start_thread() {
  if (!thread_.joinable()) thread_ = std::thread([this] { work_in_background(); });
  changed_.notify_all();
}

void OutputPipe::work_in_background() {
  std::unique_lock lock(mutex_);
  try {
    while (!stopping_ && counted_) {
      if (!unopened_fifo_.empty() && !try_open()) {
        changed_.wait_for(lock, kWaitSlice / 2);
      } else if (spool_.empty()) {
        changed_.notify_all();
        end_when_empty();
        changed_.wait_for(lock, kWaitSlice);
      } else {
        spool_.pop(try_write(spool_.front()));
        changed_.notify_all();
        end_when_empty();
        if (!spool_.empty()) wait_for_room(lock);
      }
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
}

}  // namespace wring
