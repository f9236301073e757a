#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "io/child.h"
#include "io/descriptor.h"
#include "io/output.h"
#include "io/pipe_census.h"
#include "io/spool.h"

namespace wring {

// A pipe, socket or command that the run writes.
//
// Writers write directly and wait for room, unless waiting could deadlock: then the bytes go to a spool.
// A thread, started only when needed, empties the spool and opens a FIFO whose reader comes late.
class OutputPipe final : public ByteSink {
 public:
  static std::unique_ptr<OutputPipe> for_fifo(const std::string& path);
  static std::unique_ptr<OutputPipe> for_inherited(int descriptor, const std::string& name);
  static std::unique_ptr<OutputPipe> for_command(const OutputSpec& spec);
  ~OutputPipe() override;

  void write(std::string_view bytes) override;
  // A command sees the end only after release(), since the run may yet fail.
  void close() override;
  bool streams() const override { return true; }
  bool abandoned() const override { return abandoned_; }

  void release();
  // After release(): whether all is delivered, and a command has succeeded. Throws what went wrong.
  bool finished();

 private:
  OutputPipe(std::string name, bool is_named);

  bool try_open();
  size_t try_write(std::string_view bytes);
  [[noreturn]] void throw_reader_left();
  void wait_for_room(std::unique_lock<std::mutex>& lock);
  bool should_spool(size_t size);
  void end_when_empty();
  void start_thread();
  void work_in_background();

  std::string name_;
  std::string unopened_fifo_;
  Descriptor descriptor_;
  std::unique_ptr<Child> child_;  // After the descriptor, so that it is killed before the pipe closes.
  bool is_standard_output_ = false;
  bool is_socket_ = false;
  bool blocks_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<CountedPipe> counted_;  // Empty once the pipe has ended.
  Spool spool_;
  Clock::time_point last_progress_;
  bool ending_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace wring
