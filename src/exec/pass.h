#pragma once

#include <functional>
#include <vector>

#include "exec/stream.h"

namespace wring {

// Runs passes, one at a time, on a set of workers. The calling thread is worker 0.
class Driver {
 public:
  explicit Driver(uint64_t first_pass = 0);

  // Until the source ends or `out` wants no more. Throws the earliest fault that was reported.
  void pump(Source& source, Consumer& out);

 private:
  std::vector<Worker> workers_;
  uint64_t next_pass_;
};

// Calls task(0) to task(count - 1), each on its own thread, and throws the first failure.
void in_parallel(size_t count, const std::function<void(size_t)>& task);

}  // namespace wring
