#pragma once

namespace wring {

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches for one without effects, and drops its calls.
  asm volatile("");
}

}  // namespace wring
