#include "jobs/job_board.h"

namespace wring {

JobBoard::JobBoard(const Queue& queue)
    : queue_(queue), states_(queue.jobs.size()), unmet_(queue.jobs.size()) {
  counts_[static_cast<size_t>(JobStatus::waiting)] = states_.size();
  for (size_t job = 0; job < states_.size(); ++job) {
    unmet_[job] = queue.jobs[job].after.size();
    if (unmet_[job] == 0) ready_.push(job);
  }
}

void JobBoard::set(size_t job, JobState state) {
  --counts_[static_cast<size_t>(states_[job].status)];
  ++counts_[static_cast<size_t>(state.status)];
  states_[job] = std::move(state);
  ++revision_;
}

void JobBoard::update(size_t job, JobState state) {
  if (states_[job].ended()) return;
  set(job, std::move(state));
  if (states_[job].status == JobStatus::failed) skip_dependents(job);
  if (states_[job].status != JobStatus::done) return;
  for (const size_t dependent : queue_.jobs[job].dependents) {
    if (--unmet_[dependent] == 0) ready_.push(dependent);
  }
}

void JobBoard::skip_dependents(size_t job) {
  for (std::vector<size_t> unvisited = {job}; !unvisited.empty();) {
    const Job& blocker = queue_.jobs[unvisited.back()];
    unvisited.pop_back();
    for (const size_t dependent : blocker.dependents) {
      if (states_[dependent].ended()) continue;
      set(dependent, {.status = JobStatus::skipped});
      unvisited.push_back(dependent);
    }
  }
}

std::optional<size_t> JobBoard::take_ready() {
  while (!ready_.empty()) {
    const size_t job = ready_.top();
    ready_.pop();
    if (!states_[job].ended()) return job;
  }
  return std::nullopt;
}

}  // namespace wring
