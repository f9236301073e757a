#pragma once

#include "base/error.h"

namespace wring {

// The text computed for a batch fills its share of memory at this row. Fewer records at a time may fit.
class OutOfRoom : public RowError {
 public:
  using RowError::RowError;
};

}  // namespace wring
