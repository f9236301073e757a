// Runs jobs as Slurm tasks. Those that start together go in one array. Each task is a small script in the
// work folder, which runs the job and leaves its exit status beside itself.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <list>

#include "base/error.h"
#include "base/message.h"
#include "io/descriptor.h"
#include "io/file_names.h"
#include "jobs/launcher.h"
#include "jobs/slurm.h"

namespace wring {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kLostExit = 255;
// A shared file system may take this long to show a file that another machine wrote.
constexpr std::chrono::seconds kLongestLag(60);

std::string task_script(const Launch& launch, const std::string& exit_path) {
  std::string command;
  for (const std::string& word : launch.words) command += " " + shell_quote(word);
  return fmt::format(
      "(exec{0}) </dev/null >>{1} 2>&1\nstatus=$?\necho $status >{2}.new && mv {2}.new {2}\nexit $status\n",
      command, shell_quote(std::filesystem::absolute(launch.log_path).string()), shell_quote(exit_path));
}

std::optional<int> read_exit(const std::string& path) {
  const Descriptor file = open_path(path, O_RDONLY);
  char text[8] = {};
  if (!file || read(file.get(), text, sizeof text - 1) <= 0) return std::nullopt;
  return std::atoi(text);
}

class SlurmLauncher : public Launcher {
 public:
  SlurmLauncher(const std::string& work_folder, const std::string& sbatch_words)
      : on_signal_([this] { remove_folder(); }), slurm_(sbatch_words) {
    const auto lock = defer_signals();
    folder_ = (std::filesystem::absolute(work_folder) / slurm_->job_name()).string() + "/";
    create_folders(folder_);
  }

  ~SlurmLauncher() override {
    slurm_.reset();
    remove_folder();
  }

  void start(Launch launch) override { unsubmitted_.push_back(std::move(launch)); }

  std::vector<Ending> wait() override {
    if (!unsubmitted_.empty()) submit();
    slurm_->poll();
    std::vector<Ending> endings;
    tasks_.remove_if([&](Task& task) {
      const std::optional<int> exit = exit_of(task);
      if (exit) endings.push_back({task.launch.job, *exit});
      return exit.has_value();
    });
    return endings;
  }

  std::string slurm_name() const override { return slurm_->job_name(); }

 private:
  struct Task {
    Launch launch;
    std::shared_ptr<Submission> submission;
    size_t index;
    std::string path;  // Of its files, but for their suffixes.
    std::optional<Clock::time_point> over_since = {};
  };

  void submit() {
    const std::string prefix = fmt::format("{}{}-", folder_, ++arrays_);
    const auto submission = std::make_shared<Submission>();
    size_t count = 0;
    for (Launch& launch : std::exchange(unsubmitted_, {})) {
      const std::string path = prefix + std::to_string(count);
      Descriptor script = open_path(path + ".sh", O_WRONLY | O_CREAT | O_EXCL, 0600);
      if (!script) throw_cannot("write", path + ".sh");
      write_all(script.get(), task_script(launch, path + ".exit"), path + ".sh");
      tasks_.push_back({std::move(launch), submission, count++, path});
    }
    // A requeued task could run beside its first copy, so retries are left to the queue.
    *submission =
        slurm_->submit({{"sh", "-c", "exec sh \"$0$1.sh\"", prefix}, count, prefix, {}, {"--no-requeue"}});
  }

  std::optional<int> exit_of(Task& task) {
    if (!slurm_->is_over(*task.submission, task.index)) return std::nullopt;
    if (const std::optional<int> exit = read_exit(task.path + ".exit")) return exit;
    const std::string_view state = slurm_->state(*task.submission, task.index);
    if (!task.over_since) task.over_since = Clock::now();
    if ((state == "COMPLETED" || state.empty()) && Clock::now() - *task.over_since < kLongestLag)
      return std::nullopt;
    write_all(task.launch.log,
              fmt::format("wring: Slurm ended the job as {}{}\n", state.empty() ? "unknown" : state,
                          state == "FAILED" ? "; can every node write to --work?" : ""),
              task.launch.log_path);
    return kLostExit;
  }

  void remove_folder() const {
    std::error_code ignored;
    if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  }

  std::string folder_;
  OnSignal on_signal_;  // Older than the client's own, so it runs after the tasks are cancelled.
  std::optional<Slurm> slurm_;
  std::vector<Launch> unsubmitted_;
  std::list<Task> tasks_;
  size_t arrays_ = 0;
};

}  // namespace

std::unique_ptr<Launcher> make_slurm_launcher(const std::string& work_folder,
                                              const std::string& sbatch_words) {
  return std::make_unique<SlurmLauncher>(work_folder, sbatch_words);
}

}  // namespace wring
