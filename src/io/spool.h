#pragma once

#include <chrono>
#include <deque>
#include <string_view>

#include "base/buffer.h"
#include "io/spare_memory.h"
#include "io/spill_file.h"

namespace wring {

using Clock = std::chrono::steady_clock;

// A queue of bytes that a pipe's other side is not ready for: in memory while the budget lasts, then on disk.
class Spool {
 public:
  // Whether to append `size` bytes, now that the pipe which the run waits on has been silent for so long.
  // A slow peer looks like a stuck one for a while. So the spool may double after each silence, and a larger
  // spool asks for a longer silence: a stuck peer costs a few short waits, and a slow one little space.
  bool accepts(size_t size, Clock::duration silence);
  void append(std::string_view bytes);

  uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  // Some of the oldest bytes. Valid until the next call of anything else.
  std::string_view front();
  void pop(size_t size);

 private:
  struct Piece {
    Buffer memory;        // Empty if the piece is on disk.
    uint64_t offset = 0;  // In `memory`, or in the file.
    size_t size = 0;
  };

  std::deque<Piece> pieces_;
  uint64_t size_ = 0;
  uint64_t allowance_ = 0;
  SpareMemory reservation_;
  SpillFile file_;
  Buffer loaded_;  // The first piece, if it is on disk and front() has read it.
};

}  // namespace wring
