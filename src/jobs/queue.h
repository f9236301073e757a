// A queue of jobs: a table with a record for each, and what they all run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lang/ast.h"

namespace wring {

struct Job {
  std::string name;
  std::vector<std::string> values;
  // Changes with the record and with what the job runs. Unique in its queue.
  std::string fingerprint = {};
  std::vector<size_t> after = {};
  std::vector<size_t> dependents = {};
};

struct Queue {
  std::vector<std::string> columns;
  std::vector<Job> jobs;

  // The job's values, by column.
  Parameters parameters(const Job& job) const;
  // `word` with the job's value for each {column} in it.
  std::string fill(std::string_view word, const Job& job) const;
};

// `recipe` is the script or command, and goes into the fingerprints. A repeated name, an unknown one in
// `after`, or a cycle is a UsageError.
Queue read_queue(const std::string& path, const std::string& read_options,
                 const std::vector<std::string>& recipe);

}  // namespace wring
