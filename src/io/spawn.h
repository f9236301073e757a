#pragma once

#include <sys/types.h>

#include <initializer_list>
#include <string>
#include <vector>

namespace wring {

// Our descriptor `from` becomes the child's `to`.
struct Redirection {
  int from;
  int to;
};

// Starts a program, looked up on PATH, in process group `group`; 0 makes a new one. Null for `environment`
// passes ours on. Returns -1, with errno set, on failure.
pid_t spawn(const std::vector<std::string>& words, std::initializer_list<Redirection> redirections,
            pid_t group = 0, char* const* environment = nullptr);

// The absolute path of the running program.
std::string own_executable();

// What a shell would show in $? for this result of waitpid().
int exit_code(int wait_status);

}  // namespace wring
