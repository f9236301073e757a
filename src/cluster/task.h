#pragma once

#include "cluster/run_folder.h"

namespace wring {

// Runs one task, unless it is done. It knows nothing of what launched it.
void run_task(const RunFolder& folder, const Manifest& manifest, size_t wave, size_t task);

}  // namespace wring
