// A small client for Slurm, through sbatch, squeue and scancel. It knows when tasks are over, but not whether
// they did their work: Slurm's verdict is unreliable, so tasks must leave their own markers.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/signals.h"

namespace wring {

// Tasks that were submitted together, as one job array or, if Slurm's limit demands it, as several.
struct Submission {
  size_t tasks = 0;
  size_t tasks_per_array = 1;
  std::vector<uint64_t> arrays = {};
};

struct TaskArray {
  // Runs in the current folder, with the task's number, from 0, as one more argument.
  std::vector<std::string> command;
  size_t tasks = 1;
  // Task N appends its output and errors to this path plus "N.log".
  std::string log_prefix;
  // The tasks start once all of these have succeeded, and are cancelled if one fails.
  std::vector<Submission> after = {};
  std::vector<std::string> sbatch_options = {};  // The user's override them.
};

// One thread at a time. Its destruction, or a fatal signal, cancels whatever it has left in Slurm's queue.
class Slurm {
 public:
  // `sbatch_words` are the user's options, which are split as a shell would.
  explicit Slurm(const std::string& sbatch_words);
  Slurm(const Slurm&) = delete;
  Slurm& operator=(const Slurm&) = delete;
  ~Slurm();

  // The name that all its jobs share, and no others.
  const std::string& job_name() const { return job_name_; }

  Submission submit(const TaskArray& array);

  // Pauses, for longer the less is happening, and then asks Slurm for the tasks' states.
  void poll();
  // As of the latest poll: PENDING, RUNNING, COMPLETED, TIMEOUT... Empty once Slurm has forgotten the task.
  std::string_view state(const Submission& submission, size_t task) const;
  bool is_over(const Submission& submission, size_t task) const;
  bool is_over(const Submission& submission) const;

  // Cancels all jobs with this name, and waits until they have stopped.
  static void cancel(const std::string& job_name);

 private:
  using States = std::map<std::pair<uint64_t, uint64_t>, std::string>;  // By array and index.

  static States fetch_states(const std::string& job_name);
  static bool any_active(const States& states);
  size_t largest_array();
  void cancel_leftovers() noexcept;

  std::vector<std::string> user_options_;
  std::string job_name_;
  std::optional<size_t> largest_array_;
  States states_;
  bool unsure_ = false;  // A submission failed, but may have reached Slurm.
  std::chrono::milliseconds pause_;
  std::chrono::steady_clock::time_point last_answer_;
  OnSignal on_signal_;
};

}  // namespace wring
