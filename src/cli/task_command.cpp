#include "cli/task_command.h"

#include "base/settings.h"
#include "cli/resource_flags.h"
#include "cluster/task.h"
#include "io/whole_file.h"

namespace wring {
namespace {

int run_one_task(std::span<const std::string> arguments) {
  if (arguments.size() != 3)
    throw UsageError("task takes a run's folder, a pass and a task; --cluster starts it");
  const RunFolder folder(arguments[0]);
  const Manifest manifest = Manifest::parse(read_whole_file(folder.manifest()));
  parse_flags(manifest.options, resource_flags());
  fit_blocks_to_budget();
  run_task(folder, manifest, parse_count(arguments[1], "the pass"), parse_count(arguments[2], "the task"));
  return 0;
}

}  // namespace

const Command kTaskCommand = {"task", "FOLDER PASS TASK",
                              "Runs one task of a cluster run; --cluster has the nodes call it.",
                              run_one_task, [] { return describe_flags({}); }};

}  // namespace wring
