#include "base/error.h"

#include <atomic>
#include <cerrno>
#include <system_error>

namespace wring {
namespace {
std::atomic<bool> run_cancelled = false;
}

void throw_errno(const std::string& what) {
  throw Error("{}: {}", what, std::generic_category().message(errno));
}

void cancel_run() { run_cancelled = true; }

void throw_if_cancelled() {
  if (run_cancelled.load(std::memory_order_relaxed)) throw Cancelled();
}

}  // namespace wring
