// Runs a program on a cluster. Each pass of the distributed steps becomes a wave of tasks, and sorters carry
// records from wave to wave. Then this process runs the plan as usual, except that it takes the distributed
// steps' results from the tasks: parts for their writes, and gathered records for the steps that stayed
// local.
#pragma once

#include <optional>
#include <string>

#include "base/settings.h"
#include "cluster/manifest.h"
#include "cluster/placement.h"

namespace wring {

struct ClusterOptions {
  bool enabled = false;
  std::optional<std::string> work;
  std::optional<std::string> sbatch;
  bool strict = false;
  uint64_t max_gather = 1024 * kMiB;
  std::optional<uint64_t> tasks;
};

// `plan` was opened with `placement` observing. `manifest` holds the program and its arguments.
void run_on_cluster(Plan& plan, const Placement& placement, Manifest manifest, const ClusterOptions& options);

}  // namespace wring
