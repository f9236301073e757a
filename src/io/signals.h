// Cleaning up before SIGINT, SIGTERM or SIGHUP ends the process.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace wring {

// main() calls this first. It also turns SIGPIPE and SIGXFSZ into errors of the write that caused them.
// Child processes inherit none of it.
void install_signal_handling();

// While this exists, a fatal signal first runs `cleanup`, on an ordinary thread, beside the running ones.
class OnSignal {
 public:
  explicit OnSignal(std::function<void()> cleanup);
  OnSignal(const OnSignal&) = delete;
  OnSignal& operator=(const OnSignal&) = delete;
  ~OnSignal();

 private:
  std::list<std::function<void()>>::iterator entry_;
};

// No cleanup starts while the lock is held, so it guards what cleanups read. If a signal has already
// arrived, this does not return.
[[nodiscard]] std::unique_lock<std::recursive_mutex> defer_signals();

}  // namespace wring
