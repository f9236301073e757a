#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "io/descriptor.h"
#include "io/signals.h"

namespace wring {

// A command under sh, in a process group of its own, which is killed unless the command is seen to succeed.
//
// A second small shell in the group guards it: it kills the group if this process dies, even by SIGKILL.
// It also holds a sink's pipe open until end_input(), so that the sink never takes our death for the end.
class Child {
 public:
  enum class Role { source, sink };

  Child(Role role, const std::string& command, const std::vector<std::string>& environment);
  ~Child();

  // `cmd "sort -u"`.
  static std::string describe(const std::string& command);

  // Our end of the command's standard output or input, which does not block.
  Descriptor take_pipe() { return std::move(pipe_); }
  void end_input();

  // Call while waiting on the command: lends it the terminal if it has asked, say for a password.
  void attend();
  // Whether the command has ended. Throws if it failed.
  bool succeeded();

 private:
  void take_terminal_back();
  void stop();

  std::string name_;
  Descriptor pipe_;
  Descriptor lifeline_;
  Descriptor lent_terminal_;
  pid_t guard_ = -1;  // Also the group.
  pid_t command_ = -1;
  std::optional<int> status_;
  std::optional<OnSignal> on_signal_;
};

}  // namespace wring
