#include "cluster/slurm_waves.h"

#include <unistd.h>

#include "base/message.h"
#include "base/settings.h"
#include "base/status_line.h"
#include "io/spawn.h"
#include "io/whole_file.h"

namespace wring {
namespace {

constexpr size_t kMostAttempts = 3;

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

class WaveRunner {
 public:
  WaveRunner(Slurm& slurm, const RunFolder& folder, const std::vector<Wave>& waves)
      : slurm_(slurm), folder_(folder), waves_(waves), submissions_(waves.size()) {}

  void submit_from(size_t first) {
    for (size_t wave = first; wave < waves_.size(); ++wave) {
      TaskArray array{{own_executable(), "task", folder_.path(), std::to_string(wave)},
                      waves_[wave].tasks,
                      folder_.log_prefix(wave)};
      if (wave > first) array.after = {submissions_[wave - 1]};
      submissions_[wave] = slurm_.submit(array);
    }
  }

  void await(size_t wave) {
    size_t attempts = 1;
    bool was_over = false;
    for (size_t task = 0; task < waves_[wave].tasks;) {
      if (exists(folder_.result(wave, task))) {
        ++task;
        continue;
      }
      // All earlier tasks are done, so this is the first error in the input.
      if (exists(folder_.verdict(wave, task)))
        throw Error("{}", read_whole_file(folder_.verdict(wave, task)));
      if (was_over) retry(wave, task, ++attempts);
      if (!settings().quiet && isatty(STDERR_FILENO) != 0) {
        show_status(fmt::format("pass {} of {}: {} of {} tasks done", wave + 1, waves_.size(), task,
                                waves_[wave].tasks));
      }
      // Files are looked for once more after Slurm has said that the wave is over.
      was_over = !was_over && has_polled_ && slurm_.is_over(submissions_[wave]);
      slurm_.poll();
      has_polled_ = true;
    }
  }

 private:
  // Tasks that are done exit at once, so the whole rest of the chain is simply submitted again.
  void retry(size_t wave, size_t task, size_t attempt) {
    const std::string state(slurm_.state(submissions_[wave], task));
    if (attempt > kMostAttempts) {
      const std::string log = exists(folder_.log(wave, task)) ? read_whole_file(folder_.log(wave, task)) : "";
      constexpr size_t kShownLog = 400;
      throw Error("task {} of pass {} failed {} times, last as {}; {}", task + 1, wave + 1, kMostAttempts,
                  state.empty() ? "unknown" : state,
                  log.empty() ? "is the --work folder shared with every node?"
                              : "its log ends: " +
                                    printable(log.substr(log.size() - std::min(log.size(), kShownLog))));
    }
    note(fmt::format("task {} of pass {} ended as {} without a result; trying again", task + 1, wave + 1,
                     state.empty() ? "unknown" : state));
    Slurm::cancel(slurm_.job_name());
    submit_from(wave);
  }

  Slurm& slurm_;
  const RunFolder& folder_;
  const std::vector<Wave>& waves_;
  std::vector<Submission> submissions_;
  bool has_polled_ = false;
};

}  // namespace

void run_waves(Slurm& slurm, const RunFolder& folder, const std::vector<Wave>& waves,
               const std::function<void(size_t)>& completed) {
  WaveRunner runner(slurm, folder, waves);
  runner.submit_from(0);
  for (size_t wave = 0; wave < waves.size(); ++wave) {
    runner.await(wave);
    completed(wave);
  }
  clear_status();
}

}  // namespace wring
