// A sorter's records as a file that other processes read by key range. It is one run in the spill format,
// then an index that gives each chunk's extent and the key at which its first group starts, then the index's
// offset.
#pragma once

#include <optional>
#include <string>

#include "exec/sorter.h"
#include "io/output.h"

namespace wring {

// Empties the sorter. Writes no file if it held nothing.
void export_run(Sorter& sorter, Outputs& outputs, const std::string& path);

// Gives the sorter share `part` of `parts` of the files' records. Shares are ranges of keys, in order and of
// about one size, that never divide a group. Every process computes the same ones. Files that do not exist
// are empty.
void import_runs(const std::vector<std::string>& paths, size_t part, size_t parts, Sorter& sorter);

}  // namespace wring
