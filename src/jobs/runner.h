#pragma once

#include <functional>

#include "jobs/launcher.h"
#include "jobs/queue.h"

namespace wring {

struct RunnerOptions {
  std::string state_folder;
  size_t slots = 1;
  uint64_t retries = 0;
  bool progress = false;
  std::function<std::vector<std::string>(const Job&)> command;
  std::function<std::unique_ptr<Launcher>()> make_launcher;
};

// Runs every job that is not done, beside any other runners, until all have ended. Throws if any failed.
void run_queue(const Queue& queue, const RunnerOptions& options);

}  // namespace wring
