#include "io/waiting.h"

#include "base/error.h"

namespace wring {
namespace {
thread_local const std::atomic<bool>* stop_flag = nullptr;
}

void throw_if_unwanted() {
  throw_if_cancelled();
  if (stop_flag != nullptr && *stop_flag) throw Cancelled();
}

void stop_thread_on(const std::atomic<bool>& flag) { stop_flag = &flag; }

}  // namespace wring
