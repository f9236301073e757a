#pragma once

#include <array>
#include <optional>
#include <queue>

#include "jobs/queue.h"

namespace wring {

enum class JobStatus : uint8_t { waiting, running, done, failed, skipped };
constexpr std::array<std::string_view, 5> kStatusNames = {"waiting", "running", "done", "failed", "skipped"};

// What is known of a job. Times are milliseconds since 1970, or 0.
struct JobState {
  JobStatus status = JobStatus::waiting;
  int exit = 0;
  int64_t start = 0;
  int64_t stop = 0;
  uint64_t attempts = 0;
  std::string slurm_name = {};  // Of the Slurm job that runs it, if one does.

  bool ended() const { return status >= JobStatus::done; }
};

// The state of every job in a queue, and which may start.
class JobBoard {
 public:
  explicit JobBoard(const Queue& queue);

  const JobState& operator[](size_t job) const { return states_[job]; }
  size_t count(JobStatus status) const { return counts_[static_cast<size_t>(status)]; }
  bool all_ended() const { return count(JobStatus::waiting) + count(JobStatus::running) == 0; }
  // Grows with every change.
  uint64_t revision() const { return revision_; }

  // A job's success frees those that wait for it, and its failure skips them. A job that has ended stays so.
  void update(size_t job, JobState state);
  // The earliest job that has not ended and waits for nothing. Each is given out once.
  std::optional<size_t> take_ready();

 private:
  void set(size_t job, JobState state);
  void skip_dependents(size_t job);

  const Queue& queue_;
  std::vector<JobState> states_;
  std::vector<size_t> unmet_;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready_;
  std::array<size_t, kStatusNames.size()> counts_ = {};
  uint64_t revision_ = 1;
};

}  // namespace wring
