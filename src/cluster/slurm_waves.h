#pragma once

#include <functional>

#include "cluster/run_folder.h"
#include "jobs/slurm.h"

namespace wring {

// Runs the waves as a chain of job arrays, calling `completed` after each. Tasks that die are tried again;
// one that leaves a verdict fails the run with it.
void run_waves(Slurm& slurm, const RunFolder& folder, const std::vector<Wave>& waves,
               const std::function<void(size_t)>& completed);

}  // namespace wring
