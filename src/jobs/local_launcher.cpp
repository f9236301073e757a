// Runs jobs as child processes, each in a process group of its own. A guard process kills those groups if
// this one dies: a job that went on alone would finish unrecorded, and so run twice.
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <span>
#include <thread>

#include "base/error.h"
#include "base/message.h"
#include "io/descriptor.h"
#include "io/signals.h"
#include "io/spawn.h"
#include "jobs/launcher.h"

namespace wring {
namespace {

using namespace std::chrono_literals;

// A second copy of the log, out of a shell script's way, keeps its lock if the job redirects its output.
constexpr int kLockDescriptor = 40;
constexpr auto kTimeToCleanUp = 2s;
constexpr long kLongestWaitNanoseconds = 20'000'000;

sem_t child_ended;

void signal_all(std::span<const pid_t> groups, int number) {
  for (const pid_t group : groups) {
    if (group > 0) kill(-group, number);
  }
}

[[noreturn]] void guard(int lifeline, std::span<const pid_t> groups) {
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_IGN);
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  signal_all(groups, SIGKILL);
  _exit(0);
}

class LocalLauncher : public Launcher {
 public:
  explicit LocalLauncher(size_t slots) : jobs_(slots), on_signal_([this] { stop_all(); }) {
    void* shared =
        mmap(nullptr, slots * sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    if (shared == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0) throw_errno("cannot start jobs");
    groups_ = {static_cast<pid_t*>(shared), slots};
    const Descriptor guards_end(ends[0]);
    lifeline_ = Descriptor(ends[1]);
    guard_ = fork();
    if (guard_ < 0) throw_errno("cannot start jobs");
    if (guard_ == 0) guard(guards_end.get(), groups_);

    sem_init(&child_ended, 0, 0);
    std::signal(SIGCHLD, [](int) { sem_post(&child_ended); });
  }

  ~LocalLauncher() override {
    const auto lock = defer_signals();
    stop_all();
    std::signal(SIGCHLD, SIG_DFL);
    lifeline_.close();
    waitpid(guard_, nullptr, 0);
    munmap(groups_.data(), groups_.size_bytes());
    groups_ = {};
  }

  void start(Launch launch) override {
    const auto lock = defer_signals();
    const int log = launch.log;
    const pid_t child = spawn(launch.words, {{no_input_.get(), STDIN_FILENO},
                                             {log, STDOUT_FILENO},
                                             {log, STDERR_FILENO},
                                             {log, kLockDescriptor}});
    if (child < 0) {
      const int cause = errno;
      write_all(log, fmt::format("wring: cannot run {}: {}\n", show(launch.words[0]), std::strerror(cause)),
                launch.log_path);
      endings_.push_back({launch.job, cause == ENOENT ? 127 : 126});
      return;
    }
    const size_t slot = std::ranges::find(groups_, 0) - groups_.begin();
    groups_[slot] = child;
    jobs_[slot] = launch.job;
  }

  std::vector<Ending> wait() override {
    if (endings_.empty()) {
      timespec until = {};
      clock_gettime(CLOCK_REALTIME, &until);
      const long nanoseconds = until.tv_nsec + kLongestWaitNanoseconds;
      until = {until.tv_sec + nanoseconds / std::nano::den, nanoseconds % std::nano::den};
      sem_timedwait(&child_ended, &until);
    }
    const auto lock = defer_signals();
    reap();
    return std::exchange(endings_, {});
  }

 private:
  void reap() {
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto slot = std::ranges::find(groups_, child);
      if (slot == groups_.end()) continue;
      *slot = 0;
      endings_.push_back({jobs_[slot - groups_.begin()], exit_code(status)});
    }
  }

  // Children are not reaped before the last signal, so that their groups' numbers cannot be reused.
  void stop_all() {
    const auto has_ended = [](pid_t child) {
      siginfo_t event = {};
      return child == 0 || waitid(P_PID, child, &event, WEXITED | WNOHANG | WNOWAIT) != 0 ||
             event.si_pid != 0;
    };
    signal_all(groups_, SIGTERM);
    const auto give_up = std::chrono::steady_clock::now() + kTimeToCleanUp;
    while (!std::ranges::all_of(groups_, has_ended) && std::chrono::steady_clock::now() < give_up) {
      std::this_thread::sleep_for(5ms);
    }
    signal_all(groups_, SIGKILL);
    for (pid_t& child : groups_) {
      if (child != 0) waitpid(std::exchange(child, 0), nullptr, 0);
    }
  }

  std::span<pid_t> groups_;  // Per slot, 0 if it is free. The guard shares this memory.
  std::vector<size_t> jobs_;
  std::vector<Ending> endings_;
  Descriptor no_input_ = open_path("/dev/null", O_RDONLY);
  Descriptor lifeline_;
  pid_t guard_ = -1;
  OnSignal on_signal_;
};

}  // namespace

std::unique_ptr<Launcher> make_local_launcher(size_t slots) { return std::make_unique<LocalLauncher>(slots); }

}  // namespace wring
