#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "io/child.h"
#include "io/descriptor.h"
#include "io/pipe_census.h"
#include "io/spool.h"

namespace wring {

// A pipe, socket, device or command that the run reads.
//
// It needs no thread: a FIFO opens without waiting for its writer, and a thread that starves on one pipe
// spends the wait draining the others, since the writer it waits for may be stuck on one of them.
class InputPipe {
 public:
  static std::shared_ptr<InputPipe> adopt(Descriptor descriptor, std::string name,
                                          std::unique_ptr<Child> child = nullptr);

  // As ByteSource's.
  size_t read(char* out, size_t capacity);
  bool ready();

  // From any thread; the owner must call it in the end. Reads throw Cancelled. The pipe closes once no other
  // is wanted either: closing it now could kill a writer, such as tee, that also feeds one of those.
  void abandon();

 private:
  InputPipe(Descriptor descriptor, std::string name, std::unique_ptr<Child> child);

  std::optional<size_t> read_now(char* out, size_t capacity);
  void wait_and_drain_others(Clock::duration silence);
  bool drain(Clock::duration silence);
  static void close_all_if_unwanted();

  std::mutex mutex_;  // Held by whoever reads the descriptor, for as long as it waits.
  Descriptor descriptor_;
  std::string name_;
  std::unique_ptr<Child> child_;
  std::optional<CountedPipe> counted_;
  Spool spool_;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace wring
