#pragma once

#include "base/error.h"

namespace wring {

// The text computed for a batch fills its share of memory at this row. Fewer records at a time may fit.
class OutOfRoom : public RowError {
 public:
  using RowError::RowError;
};

// While one lives, this thread's caller answers OutOfRoom with a smaller batch, so it may come early.
class DivisibleBatch {
 public:
  DivisibleBatch() { is_current = true; }
  ~DivisibleBatch() { is_current = false; }

  static inline thread_local bool is_current = false;
};

}  // namespace wring
