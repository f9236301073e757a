#include "jobs/runner.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <set>

#include "base/message.h"
#include "base/status_line.h"
#include "io/signals.h"
#include "jobs/slurm.h"
#include "jobs/state_folder.h"

namespace wring {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kShortestStatusInterval = 100ms;
// status.csv is rewritten whole, so a long queue's is rewritten less often: it takes this small a share of
// the time.
constexpr int kStatusCostFactor = 40;
constexpr auto kProgressDelay = 1s;
constexpr auto kProgressInterval = 200ms;

int64_t milliseconds_now() { return std::chrono::system_clock::now().time_since_epoch() / 1ms; }

class Runner {
 public:
  Runner(const Queue& queue, const RunnerOptions& options)
      : queue_(queue),
        options_(options),
        board_(queue),
        folder_(options.state_folder, queue, board_),
        on_signal_([this] { give_up_jobs(); }),
        launcher_(options.make_launcher()) {}

  ~Runner() {
    launcher_.reset();
    give_up_jobs();
  }

  void run() {
    if (const size_t done = board_.count(JobStatus::done); done > 0) {
      note(fmt::format("{} of {} done already", done, plural(queue_.jobs.size(), "job")));
    }
    for (std::vector<Ending> endings;; endings = launcher_->wait()) {
      const auto lock = defer_signals();
      for (const Ending& ending : endings) settle(ending);
      if (endings.empty()) folder_.refresh();
      fill_slots();
      if (running_.empty() && board_.all_ended()) break;
      report_now_and_then();
    }
    const auto lock = defer_signals();
    folder_.write_status();
    if (board_.count(JobStatus::done) == queue_.jobs.size()) return;
    throw Error("of {}, {} failed and {} skipped; see {}", plural(queue_.jobs.size(), "job"),
                board_.count(JobStatus::failed), board_.count(JobStatus::skipped),
                printable(folder_.status_path()));
  }

 private:
  void fill_slots() {
    // Their runners may have died.
    std::erase_if(taken_elsewhere_, [&](size_t job) {
      return board_[job].ended() || (running_.size() < options_.slots && try_start(job));
    });
    while (running_.size() < options_.slots) {
      const std::optional<size_t> job = board_.take_ready();
      if (!job) return;
      if (!try_start(*job)) taken_elsewhere_.push_back(*job);
    }
  }

  // False if another runner has the job.
  bool try_start(size_t job) {
    Descriptor log = folder_.claim(job);
    if (!log) return false;
    // A runner records a job's end before it lets go, so the journal now has the last word.
    folder_.refresh();
    if (board_[job].ended()) return true;
    // A dead runner's Slurm jobs live on.
    const std::string& orphans = board_[job].slurm_name;
    if (!orphans.empty() && cancelled_.insert(orphans).second) Slurm::cancel(orphans);
    // Truncating an empty file would make some file systems flush it when it is closed.
    if (lseek(log.get(), 0, SEEK_END) > 0 && ftruncate(log.get(), 0) != 0)
      throw_cannot("write", folder_.log_path(job));
    running_.emplace(job, std::move(log));
    attempt(job, 1);
    return true;
  }

  void attempt(size_t job, uint64_t number) {
    folder_.record(job, {.status = JobStatus::running,
                         .start = milliseconds_now(),
                         .attempts = number,
                         .slurm_name = launcher_->slurm_name()});
    launcher_->start(
        {job, options_.command(queue_.jobs[job]), running_.at(job).get(), folder_.log_path(job)});
  }

  void settle(const Ending& ending) {
    const size_t job = ending.job;
    const JobState state = board_[job];
    if (ending.exit != 0 && state.status == JobStatus::running && state.attempts <= options_.retries) {
      write_all(running_.at(job).get(),
                fmt::format("wring: attempt {} failed with exit status {}\n", state.attempts, ending.exit),
                folder_.log_path(job));
      return attempt(job, state.attempts + 1);
    }
    folder_.record(job, {ending.exit == 0 ? JobStatus::done : JobStatus::failed, ending.exit, state.start,
                         milliseconds_now(), state.attempts});
    StateFolder::release(running_.at(job));
    running_.erase(job);
    if (ending.exit == 0) return;
    clear_status();
    fmt::print(stderr, "wring: job {} failed with exit status {}; see {}\n", show(queue_.jobs[job].name),
               ending.exit, printable(folder_.log_path(job)));
  }

  // The launcher has stopped them; another runner, or a later one, may start them again.
  void give_up_jobs() noexcept {
    const auto lock = defer_signals();
    clear_status();
    if (running_.empty()) return;
    try {
      for (const auto& [job, log] : std::exchange(running_, {})) {
        folder_.record(job, {});
        StateFolder::release(log);
      }
      folder_.write_status();
    } catch (const std::exception&) {
      // The run is failing already, and a job left as running counts as not done.
    }
  }

  void report_now_and_then() {
    const Clock::time_point now = Clock::now();
    if (now >= next_status_ && board_.revision() != written_revision_) {
      folder_.write_status();
      written_revision_ = board_.revision();
      next_status_ = now + kShortestStatusInterval + (Clock::now() - now) * kStatusCostFactor;
    }
    if (!options_.progress || now < next_progress_) return;
    next_progress_ = now + kProgressInterval;
    show_status(fmt::format("{} of {} done, {} running, {} failed, {} skipped", board_.count(JobStatus::done),
                            queue_.jobs.size(), board_.count(JobStatus::running),
                            board_.count(JobStatus::failed), board_.count(JobStatus::skipped)));
  }

  const Queue& queue_;
  const RunnerOptions& options_;
  JobBoard board_;
  StateFolder folder_;
  std::unordered_map<size_t, Descriptor> running_;  // With their locked logs.
  std::vector<size_t> taken_elsewhere_;
  std::set<std::string> cancelled_;
  uint64_t written_revision_ = 0;
  Clock::time_point next_status_;
  Clock::time_point next_progress_ = Clock::now() + kProgressDelay;
  OnSignal on_signal_;  // Older than the launcher's own, so it runs after the jobs have stopped.
  std::unique_ptr<Launcher> launcher_;
};

}  // namespace

void run_queue(const Queue& queue, const RunnerOptions& options) { Runner(queue, options).run(); }

}  // namespace wring
