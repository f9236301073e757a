#include "cli/run_command.h"

#include <chrono>
#include <cstdio>

#include "base/message.h"
#include "base/settings.h"
#include "cli/cluster_flags.h"
#include "cli/program_text.h"
#include "cli/progress.h"
#include "cli/resource_flags.h"
#include "cli/stats.h"
#include "io/whole_file.h"
#include "plan/explain.h"

namespace wring {
namespace {

struct RunOptions {
  Invocation invocation;
  std::optional<std::string> script;
  std::optional<std::string> stats_json;
  bool stats = false;
  bool explain = false;
  bool progress = false;
  ClusterOptions cluster;
  Parameters resources;
};

std::vector<Flag> run_flags(RunOptions& options) {
  using Value = const std::string&;
  std::vector<Flag> flags = {
      {"file", 'f', "SCRIPT", "Read the program from a file.", [&](Value path) { options.script = path; }},
      {"set", 0, "NAME=VALUE", "A parameter: $NAME as a value, ${NAME} inside a string.",
       [&](Value text) { set_parameter(options.invocation.parameters, text); }},
      {"to", 0, "FORMAT", "Standard output's format: csv, tsv, jsonl, json, table, markdown or excel.",
       [&](Value format) { options.invocation.stdout_format = format; }},
      {"explain", 0, nullptr, "Print the plan and run nothing.", [&](Value) { options.explain = true; }},
      {"stats", 0, nullptr, "Report each step's records, time and spills on standard error.",
       [&](Value) { options.stats = true; }},
      {"stats-json", 0, "FILE", "Write the same figures as JSON.",
       [&](Value path) { options.stats_json = path; }},
      {"progress", 0, nullptr, "Show progress at once, and also where standard error is no terminal.",
       [&](Value) { options.progress = true; }},
  };
  for (Flag& flag : resource_flags(options.resources)) flags.push_back(std::move(flag));
  for (Flag& flag : cluster_flags(options.cluster)) flags.push_back(std::move(flag));
  flags.insert(
      flags.end(),
      {{"cluster-only", 0, nullptr,
        "Distribute input of any size, and refuse steps that cannot be distributed.",
        [&](Value) { options.cluster.strict = true; }},
       {"max-gather", 0, "SIZE", "The most data brought back for steps that stay local; 1G by default.",
        [&](Value text) { options.cluster.max_gather = parse_size(text, "--max-gather"); }},
       {"tasks", 0, "N", "The tasks in each pass on the cluster; by default one per 128M of input.",
        [&](Value text) { options.cluster.tasks = std::max<uint64_t>(parse_count(text, "--tasks"), 1); }}});
  return flags;
}

Manifest manifest_for(const std::string& program, const RunOptions& options) {
  Manifest manifest;
  manifest.program = program;
  manifest.invocation = options.invocation;
  for (const auto& [name, value] : options.resources) {
    if (!value.empty()) manifest.options.push_back(fmt::format("--{}={}", name, value));
  }
  return manifest;
}

void run_program(const std::string& program, const RunOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [start] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Outputs outputs;
  Plan plan(build_graph(program, options.invocation), options.stats || options.stats_json);
  Placement placement(plan, options.cluster.strict);
  const bool on_cluster = options.cluster.enabled;
  plan.open(options.explain ? nullptr : &outputs, on_cluster ? &placement : nullptr);
  if (options.explain) {
    return write_whole_file(
        "-", explain(plan, [&](const Node& node) { return on_cluster ? placement.describe(node) : ""; }));
  }
  // Opened now, so that a bad path is refused before the work.
  ByteSink* json =
      options.stats_json ? &outputs.open({.text = *options.stats_json, .environment = {}}) : nullptr;
  if (on_cluster) {
    run_on_cluster(plan, placement, manifest_for(program, options), options.cluster);
  } else {
    const Progress progress(options.progress);
    plan.run();
  }
  if (json != nullptr) {
    json->write(stats_json(plan, seconds()));
    json->close();
  }
  outputs.commit();
  if (options.stats) std::fputs(stats_text(plan, seconds()).c_str(), stderr);
}

int run_arguments(std::span<const std::string> arguments) {
  RunOptions options;
  const std::vector<Flag> flags = run_flags(options);
  parse_default_flags(flags);
  refuse_foreign_options(arguments);
  std::vector<std::string>& operands = options.invocation.files = parse_flags(arguments, flags);
  fit_blocks_to_budget();
  check_cluster_options(options.cluster);
  if (!options.script && operands.empty())
    throw UsageError("no program was given; try wring 'head 5' FILE, or wring --help");
  const std::string program = options.script ? read_script(*options.script) : operands[0];
  if (!options.script) operands.erase(operands.begin());
  try {
    run_program(program, options);
  } catch (const ProgramError& error) {
    if (!options.script) refuse_misplaced_argument(program, operands);
    throw UsageError("{}", render(error, program, options.script.value_or("")));
  }
  return 0;
}

}  // namespace

const Command kRunCommand = {"", "[OPTIONS] PROGRAM [FILE...]",
                             "Runs a program on the files, or on standard input if there are none.",
                             run_arguments, [] {
                               RunOptions unused;
                               return describe_flags(run_flags(unused));
                             }};

}  // namespace wring
