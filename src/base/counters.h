#pragma once

#include <atomic>
#include <cstdint>

namespace wring {

// Run-wide totals, behind --stats and the progress bar.
struct Counters {
  std::atomic<uint64_t> stored_bytes_expected = 0;  // The input files' sizes.
  std::atomic<uint64_t> stored_bytes_read = 0;      // Before decompression.
  std::atomic<uint64_t> input_bytes = 0;            // After decompression.
  std::atomic<uint64_t> output_bytes = 0;           // After compression.
  std::atomic<uint64_t> spilled_bytes = 0;
  std::atomic<bool> input_size_unknown = false;  // Some input is a pipe.
};

inline Counters& counters() {
  static Counters instance;
  return instance;
}

}  // namespace wring
