#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "io/container.h"

namespace wring {

// Decodes the coming members of a compressed stream side by side, where their ends can be found unread.
//
// It is all speculation. A job works on a copy, and the input is consumed only when the job has succeeded.
// After any failure (damage, a wrong guess at an end, too little memory) this steps aside for good, and the
// caller decodes the same bytes in the ordinary way. So it never changes a result or a message.
class ParallelMembers {
 public:
  ParallelMembers(Lookahead& in, const Container& codec);
  ~ParallelMembers();

  // Call between members. Takes what it fills off `room`, and never waits for input.
  // False if the next member is the caller's to decode.
  bool read(std::span<char>& room);

 private:
  class Allowance;
  struct Job;

  bool dispatch();
  size_t measure_job();
  bool look_further();
  void wait_for_first_job();
  bool run_one_job(std::unique_lock<std::mutex>& lock, std::unique_ptr<Decoder>& decoder);
  void give_up();

  Lookahead& in_;
  const Container& codec_;
  bool dispatching_;
  size_t dispatched_ = 0;  // How many of the buffered bytes belong to jobs.
  double expansion_ = 3;   // The latest job's output per byte of input.
  std::unique_ptr<Allowance> look_ahead_;
  std::vector<std::unique_ptr<Job>> idle_jobs_;
  std::unique_ptr<Decoder> decoder_;  // The caller's; each helper has its own.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Job>> jobs_;
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace wring
