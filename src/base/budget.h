// --memory is divided once, so that no thread ever waits for memory or frees another's:
//   1/8  the workers' blocks, which caps the number of threads
//   1/4  transit: decoder windows, pipe buffers, read-ahead, oversized records
//   5/8  steps that hold data, in equal shares; a step spills when its share is full
#pragma once

#include <cstddef>

namespace wring {

// Lowers --block-size if two workers' blocks would not fit.
void fit_blocks_to_budget();

// --threads, lowered if that many workers' blocks would not fit.
unsigned worker_count();

// What each of `holders` data-holding steps may keep in memory.
size_t holder_share(size_t holders);

// What a worker may hold of its input without charging the budget.
size_t usual_block_size();
// About the most text that a batch should stand for, as the next step may copy it all.
size_t batch_byte_limit();
// The most records in a batch, for the values that a long program computes for each.
size_t batch_record_limit();
// Whether a record is so large that workers cannot all afford one, or keep the memory that it took.
bool is_oversized(size_t record_bytes);

// A claim on the transit part, given back on destruction. One thread at a time per object.
class Reservation {
 public:
  Reservation() = default;
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { shrink(size_); }

  static size_t limit();

  // False, and nothing changes, if the bytes do not fit.
  [[nodiscard]] bool try_grow(size_t bytes);
  void shrink(size_t bytes);
  size_t size() const { return size_; }

 private:
  size_t size_ = 0;
};

}  // namespace wring
