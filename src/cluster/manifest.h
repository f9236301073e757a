// All that a task needs to know, kept in the run's folder. Only the wring that wrote it reads it.
#pragma once

#include <string>
#include <vector>

#include "steps/read.h"

namespace wring {

// One pass, cut into tasks: a read's parts, or ranges of keys from one stage of a step.
struct Wave {
  size_t node = 0;
  size_t stage = 0;
  size_t tasks = 0;
  std::vector<ReadPart> parts = {};
};

// A link from a step in the tasks to one on the submitting machine.
struct Gather {
  size_t node = 0;  // The local step.
  bool is_other = false;
  Needs needs;
};

struct Manifest {
  std::string folder;  // The current one.
  std::string program;
  Invocation invocation;
  std::vector<std::string> options;  // For resources.
  std::vector<bool> distributed;     // By node.
  std::vector<Wave> waves;
  std::vector<Gather> gathers;

  std::string serialise() const;
  static Manifest parse(std::string_view bytes);
};

}  // namespace wring
