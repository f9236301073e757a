#include "cli/cluster_flags.h"

#include "base/message.h"

namespace wring {

std::vector<Flag> cluster_flags(ClusterOptions& options) {
  using Value = const std::string&;
  return {
      {"cluster", 0, "slurm", "Run on a Slurm cluster.",
       [&](Value name) {
         if (name != "slurm") throw UsageError("--cluster knows only slurm, not {}", show(name));
         options.enabled = true;
       }},
      {"work", 0, "DIR", "With --cluster, a folder that every node can write to.",
       [&](Value folder) { options.work = folder; }},
      {"sbatch", 0, "OPTIONS", "With --cluster, more options for sbatch.",
       [&](Value text) { options.sbatch = text; }},
  };
}

void check_cluster_options(const ClusterOptions& options) {
  if (options.enabled && !options.work)
    throw UsageError("--cluster needs --work DIR, a folder that all nodes share");
  if (!options.enabled && (options.work || options.sbatch || options.strict || options.tasks)) {
    throw UsageError("{} needs --cluster slurm", options.work     ? "--work"
                                                 : options.sbatch ? "--sbatch"
                                                 : options.strict ? "--cluster-only"
                                                                  : "--tasks");
  }
}

}  // namespace wring
