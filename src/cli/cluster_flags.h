#pragma once

#include "base/flags.h"
#include "cluster/cluster_run.h"

namespace wring {

// --cluster, --work and --sbatch, which programs and queues share.
std::vector<Flag> cluster_flags(ClusterOptions& options);
// Throws UsageError unless they were given together as they must be.
void check_cluster_options(const ClusterOptions& options);

}  // namespace wring
