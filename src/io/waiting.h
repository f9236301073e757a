// Every wait in this folder is cut into short slices, and checks between them whether to go on.
#pragma once

#include <atomic>
#include <chrono>

namespace wring {

constexpr std::chrono::milliseconds kWaitSlice{10};

// Throws Cancelled if the run has failed, or this thread's work is no longer wanted.
void throw_if_unwanted();

// From now on, the calling thread's work is unwanted whenever `flag` is set.
void stop_thread_on(const std::atomic<bool>& flag);

}  // namespace wring
