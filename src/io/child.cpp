#include "io/child.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/message.h"
#include "io/spawn.h"

namespace wring {
namespace {

// Standard input is the lifeline, and standard output the sink's pipe.
constexpr const char* kGuardScript =
    "trap '' HUP INT QUIT TERM TSTP TTIN TTOU; read -r _ && exec >&- && read -r _; kill -s KILL 0";

std::vector<char*> environment_with(const std::vector<std::string>& additions) {
  std::vector<char*> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(additions, [&](const std::string& added) { return added.starts_with(name); })) {
      entries.push_back(*entry);
    }
  }
  for (const std::string& added : additions) entries.push_back(const_cast<char*>(added.c_str()));
  entries.push_back(nullptr);
  return entries;
}

}  // namespace

std::string Child::describe(const std::string& command) { return "cmd " + show(command); }

Child::Child(Role role, const std::string& command, const std::vector<std::string>& environment)
    : name_(describe(command)) {
  const bool is_sink = role == Role::sink;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_cannot("start", name_);
  pipe_ = Descriptor(ends[is_sink ? 1 : 0]);
  const Descriptor their_pipe(ends[is_sink ? 0 : 1]);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_cannot("start", name_);
  lifeline_ = Descriptor(ends[0]);
  const Descriptor their_lifeline(ends[1]);
  fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);

  on_signal_.emplace([this] {
    if (guard_ > 0) kill(-guard_, SIGKILL);
    take_terminal_back();
  });
  const auto lock = defer_signals();
  guard_ = spawn(
      {"/bin/sh", "-c", kGuardScript},
      {{their_lifeline.get(), STDIN_FILENO}, {is_sink ? pipe_.get() : their_lifeline.get(), STDOUT_FILENO}});
  if (guard_ < 0) throw_cannot("start", name_);
  command_ = spawn({"/bin/sh", "-c", command}, {{their_pipe.get(), is_sink ? STDIN_FILENO : STDOUT_FILENO}},
                   guard_, environment_with(environment).data());
  if (command_ < 0) {
    const int cause = errno;
    stop();
    errno = cause;
    throw_cannot("start", name_);
  }
}

Child::~Child() { stop(); }

void Child::stop() {
  take_terminal_back();
  on_signal_.reset();
  // What a successful command left running in the background is its own business.
  kill(status_ == 0 ? guard_ : -guard_, SIGKILL);
  if (command_ > 0 && !status_) {
    kill(command_, SIGKILL);  // It may have left the group.
    waitpid(command_, nullptr, 0);
  }
  waitpid(guard_, nullptr, 0);
}

void Child::end_input() { send(lifeline_.get(), "\n", 1, MSG_NOSIGNAL); }

void Child::attend() {
  siginfo_t event = {};
  if (status_ || waitid(P_PID, command_, &event, WSTOPPED | WNOHANG | WNOWAIT) != 0) return;
  if (event.si_pid == 0 || (event.si_status != SIGTTIN && event.si_status != SIGTTOU)) return;
  Descriptor terminal = open_path("/dev/tty", O_RDWR);
  const auto lock = defer_signals();
  if (!terminal || tcgetpgrp(terminal.get()) != getpgrp() || tcsetpgrp(terminal.get(), guard_) != 0) return;
  lent_terminal_ = std::move(terminal);
  kill(-guard_, SIGCONT);
}

void Child::take_terminal_back() {
  const auto lock = defer_signals();
  if (!lent_terminal_) return;
  sigset_t stopping;
  sigset_t previous;
  sigemptyset(&stopping);
  sigaddset(&stopping, SIGTTOU);
  pthread_sigmask(SIG_BLOCK, &stopping, &previous);
  tcsetpgrp(lent_terminal_.get(), getpgrp());
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  lent_terminal_.close();
}

bool Child::succeeded() {
  if (!status_) {
    int status = 0;
    const pid_t ended = waitpid(command_, &status, WNOHANG);
    if (ended < 0) throw_cannot("wait for", name_);
    if (ended == 0) return false;
    status_ = status;
    take_terminal_back();
  }
  const int status = *status_;
  if (WIFSIGNALED(status)) throw Error("{} was killed by signal {}", name_, WTERMSIG(status));
  if (status != 0) throw Error("{} failed with exit status {}", name_, WEXITSTATUS(status));
  return true;
}

}  // namespace wring
