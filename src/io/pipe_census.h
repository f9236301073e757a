// Which pipes of the run are unfinished. A pipe's peer may be waiting on any of them, and that decides
// whether waiting for the peer is safe.
#pragma once

#include <atomic>

namespace wring {

class CountedPipe {
 public:
  enum class Direction { input, output };

  CountedPipe(Direction direction, bool is_named);
  CountedPipe(const CountedPipe&) = delete;
  CountedPipe& operator=(const CountedPipe&) = delete;
  ~CountedPipe();

  // For an output: whether its reader could be stuck on another pipe of the run.
  // Unnamed pipes in and out make an ordinary pipeline, in which a slow reader should slow the writer.
  bool could_deadlock() const;
  static bool is_only_output();

 private:
  std::atomic<int>& count_;
  bool is_named_;
};

// Whether it was made by mkfifo.
bool is_named_fifo(int descriptor);
// Fewer, larger transfers.
void enlarge_pipe(int descriptor);

}  // namespace wring
