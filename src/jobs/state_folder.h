// What a queue keeps between runs, and shares among runners. docs/jobs.md gives the format.
//
// The journal is the truth, and status.csv a view of it. All locks are the kernel's, so they end with their
// holders, however those die.
#pragma once

#include <unordered_map>

#include "io/descriptor.h"
#include "jobs/job_board.h"

namespace wring {

class StateFolder {
 public:
  // Creates the folder if need be, and loads `board` from it. Unless another runner is at work, this
  // starts a new run, in which failed jobs get another chance.
  StateFolder(const std::string& path, const Queue& queue, JobBoard& board);

  // Tells the board what other runners have recorded.
  void refresh();
  // Tells the board and other runners.
  void record(size_t job, const JobState& state);
  void write_status();

  std::string status_path() const { return folder_ + "status.csv"; }
  std::string log_path(size_t job) const;
  // The job's log, locked for as long as any process has this descriptor. Empty if the job is taken.
  Descriptor claim(size_t job) const;
  // Unlocks the log, even if the job left a process behind that still has it open.
  static void release(const Descriptor& log);

 private:
  class Exclusive;

  void refuse_foreign_files() const;
  bool has_version() const;
  bool lock(off_t byte, short type, bool wait) const;
  void start_new_run();
  void replace(const std::string& path, std::string_view contents, bool durable) const;

  std::string folder_;  // Ends in a slash.
  std::string journal_path_;
  const Queue& queue_;
  JobBoard& board_;
  std::unordered_map<std::string_view, size_t> by_fingerprint_;
  Descriptor lock_;
  Descriptor journal_;
  uint64_t journal_read_ = 0;
  std::string unfinished_line_;
};

}  // namespace wring
