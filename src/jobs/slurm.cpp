#include "jobs/slurm.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <sstream>
#include <thread>

#include "base/error.h"
#include "base/message.h"
#include "io/descriptor.h"
#include "io/spawn.h"

namespace wring {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kShortestPause = 100ms;
constexpr std::chrono::milliseconds kLongestPause = 5s;
// A controller that is restarting answers again within this time; running tasks do not need it.
constexpr auto kLongestSilence = 5min;
constexpr auto kLongestCancel = 2min;

std::string contents(const Descriptor& file) {
  std::string text(lseek(file.get(), 0, SEEK_END), '\0');
  read_all_at(file.get(), 0, text.data(), text.size(), "a command's output");
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

// Returns its standard output.
std::string run(const std::vector<std::string>& words) {
  const Descriptor input = open_path("/dev/null", O_RDONLY);
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  const pid_t child = spawn(
      words, {{input.get(), STDIN_FILENO}, {output.get(), STDOUT_FILENO}, {errors.get(), STDERR_FILENO}});
  if (child < 0)
    throw_errno(fmt::format("--cluster slurm needs Slurm's commands, and cannot run {}", words[0]));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return contents(output);
  throw Error("{} failed with exit status {}: {}", words[0], exit_code(status), printable(contents(errors)));
}

std::vector<std::string> split_words(const std::string& text) {
  wordexp_t split = {};
  if (wordexp(text.c_str(), &split, WRDE_NOCMD) != 0) {
    throw UsageError("--sbatch takes sbatch's options, quoted as for a shell, and not {}", show(text));
  }
  std::vector<std::string> words(split.we_wordv, split.we_wordv + split.we_wordc);
  wordfree(&split);
  return words;
}

std::string unique_job_name() {
  uint64_t random = 0;
  if (getentropy(&random, sizeof random) != 0) throw_errno("cannot name the cluster's jobs");
  return fmt::format("wring-{:016x}", random);
}

bool is_final(std::string_view state) {
  constexpr std::string_view kFinal[] = {"",       "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE",
                                         "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return std::ranges::find(kFinal, state) != std::end(kFinal);
}

std::string task_script(const TaskArray& array, size_t first_task) {
  std::string script = fmt::format("task=$((SLURM_ARRAY_TASK_ID + {})); exec", first_task);
  for (const std::string& word : array.command) script += " " + shell_quote(word);
  return script + fmt::format(" $task >>{}$task.log 2>&1", shell_quote(array.log_prefix));
}

}  // namespace

Slurm::Slurm(const std::string& sbatch_words)
    : user_options_(split_words(sbatch_words)),
      job_name_(unique_job_name()),
      pause_(kShortestPause),
      on_signal_([this] { cancel_leftovers(); }) {}

Slurm::~Slurm() { cancel_leftovers(); }

void Slurm::cancel_leftovers() noexcept {
  const auto lock = defer_signals();
  if (!unsure_ && !any_active(states_)) return;
  try {
    cancel(job_name_);
  } catch (const std::exception& error) {
    if (!states_.empty()) note(fmt::format("{}; run `scancel --name {}` yourself", error.what(), job_name_));
  }
  states_.clear();
  unsure_ = false;
}

void Slurm::cancel(const std::string& job_name) {
  run({"scancel", "--name=" + job_name});
  const auto give_up = Clock::now() + kLongestCancel;
  for (auto pause = kShortestPause; any_active(fetch_states(job_name));
       pause = std::min(pause * 5 / 4, kLongestPause)) {
    if (Clock::now() > give_up)
      throw Error("the Slurm jobs named {} were cancelled, but do not stop", job_name);
    std::this_thread::sleep_for(pause);
  }
}

size_t Slurm::largest_array() {
  if (largest_array_) return *largest_array_;
  const std::string configuration = run({"scontrol", "show", "config"});
  largest_array_ = SIZE_MAX;
  for (const std::string_view setting : {"MaxArraySize", "max_array_tasks"}) {
    const size_t at = configuration.find('=', configuration.find(setting));
    if (at == std::string::npos) continue;
    largest_array_ =
        std::clamp<size_t>(std::strtoull(&configuration[at + 1], nullptr, 10), 1, *largest_array_);
  }
  return *largest_array_;
}

Submission Slurm::submit(const TaskArray& array) {
  std::vector<std::string> common = {"sbatch", "--parsable", "--output=/dev/null"};
  common.insert(common.end(), array.sbatch_options.begin(), array.sbatch_options.end());
  common.insert(common.end(), user_options_.begin(), user_options_.end());
  common.push_back("--job-name=" + job_name_);
  std::string earlier_arrays;
  for (const Submission& earlier : array.after) {
    for (const uint64_t id : earlier.arrays) earlier_arrays += fmt::format(":{}", id);
  }
  if (!earlier_arrays.empty()) {
    common.insert(common.end(), {"--dependency=afterok" + earlier_arrays, "--kill-on-invalid-dep=yes"});
  }

  Submission submission{array.tasks, std::clamp<size_t>(array.tasks, 1, largest_array())};
  for (size_t first = 0; first < array.tasks; first += submission.tasks_per_array) {
    const size_t count = std::min(array.tasks - first, submission.tasks_per_array);
    std::vector<std::string> words = common;
    words.insert(words.end(), {fmt::format("--array=0-{}", count - 1), "--wrap", task_script(array, first)});

    const auto lock = defer_signals();
    const bool was_unsure = std::exchange(unsure_, true);
    const std::string answer = run(words);
    const uint64_t id = std::strtoull(answer.c_str() + (answer.rfind('\n') + 1), nullptr, 10);
    if (id == 0) throw Error("sbatch answered {}, not a job's number; check --sbatch", show(answer));
    submission.arrays.push_back(id);
    for (size_t index = 0; index < count; ++index) states_[{id, index}] = "PENDING";
    unsure_ = was_unsure;
  }
  pause_ = kShortestPause;
  last_answer_ = Clock::now();
  return submission;
}

Slurm::States Slurm::fetch_states(const std::string& job_name) {
  std::istringstream lines(run({"squeue", "--noheader", "--all", "--array", "--states=all",
                                "--name=" + job_name, "--format=%F %K %T"}));
  States states;
  for (std::string line; std::getline(lines, line);) {
    uint64_t array = 0;
    uint64_t index = 0;
    if (std::sscanf(line.c_str(), "%" SCNu64 " %" SCNu64, &array, &index) == 2) {
      states[{array, index}] = line.substr(line.rfind(' ') + 1);
    }
  }
  return states;
}

bool Slurm::any_active(const States& states) {
  return std::ranges::any_of(states, [](const auto& task) { return !is_final(task.second); });
}

void Slurm::poll() {
  std::this_thread::sleep_for(pause_);
  pause_ = std::min(pause_ * 9 / 8, kLongestPause);
  try {
    States states = fetch_states(job_name_);
    last_answer_ = Clock::now();
    if (states != states_) pause_ = std::max(pause_ / 2, kShortestPause);
    const auto lock = defer_signals();
    states_ = std::move(states);
  } catch (const Error&) {
    if (Clock::now() - last_answer_ > kLongestSilence) throw;
  }
}

std::string_view Slurm::state(const Submission& submission, size_t task) const {
  const auto found =
      states_.find({submission.arrays[task / submission.tasks_per_array], task % submission.tasks_per_array});
  return found == states_.end() ? std::string_view() : found->second;
}

bool Slurm::is_over(const Submission& submission, size_t task) const {
  return is_final(state(submission, task));
}

bool Slurm::is_over(const Submission& submission) const {
  for (size_t task = 0; task < submission.tasks; ++task) {
    if (!is_over(submission, task)) return false;
  }
  return true;
}

}  // namespace wring
