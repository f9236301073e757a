#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "exec/stream.h"

namespace wring {

// Runs passes, one at a time, on a set of workers. The calling thread is worker 0.
class Driver {
 public:
  explicit Driver(uint64_t first_pass = 0);

  // Until the source ends or `out` wants no more. Throws the earliest fault that was reported.
  void pump(Source& source, Consumer& out);

  // A pass of `count` morsels, which `produce` makes from their index and an empty batch in their place.
  void pump(size_t count, Consumer& out, const std::function<void(size_t, Batch, Worker&)>& produce);

  // From any thread: ends the current pass if nothing more is wanted of it, even while it waits for input.
  void stop_if_unwanted();

 private:
  void set_current(Pass* pass);

  std::mutex mutex_;
  Pass* current_ = nullptr;
  std::vector<Worker> workers_;
  uint64_t next_pass_;
};

// Calls task(0) to task(count - 1), each on its own thread, and throws the first failure.
void in_parallel(size_t count, const std::function<void(size_t)>& task);

}  // namespace wring
