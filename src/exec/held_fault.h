#pragma once

#include "exec/stream.h"
#include "exec/turnstile.h"

namespace wring {

// For holding records that would otherwise stream. Their first fault is held too, to follow the records
// before it, so that a later `head` excuses it just the same.
class HeldFault {
 public:
  // The batch, or none of it if it comes after the fault.
  Batch admit(const Batch& batch) {
    Batch admitted = batch;
    in_order(turnstile_, batch, [&] {
      if (has_come_) admitted = emptied(batch);
      if (!admitted.fault) return;
      fault_ = admitted.fault;
      has_come_ = true;
    });
    return admitted;
  }

  bool has_come() const { return has_come_; }
  // Once the input has ended.
  const std::exception_ptr& get() const { return fault_; }

 private:
  Turnstile turnstile_;
  std::exception_ptr fault_;
  std::atomic<bool> has_come_ = false;
};

}  // namespace wring
