#include "cli/jobs_command.h"

#include <unistd.h>

#include <algorithm>

#include "base/message.h"
#include "base/settings.h"
#include "cli/cluster_flags.h"
#include "cli/program_text.h"
#include "cli/resource_flags.h"
#include "io/descriptor.h"
#include "io/spawn.h"
#include "jobs/runner.h"
#include "plan/graph.h"

namespace wring {
namespace {

constexpr size_t kDefaultClusterSlots = 500;

struct JobsOptions {
  std::string queue;
  std::string read_options;
  std::optional<std::string> script;
  std::vector<std::string> command;
  Parameters parameters;
  std::optional<uint64_t> slots;
  std::optional<std::string> state;
  uint64_t retries = 0;
  bool progress = false;
  ClusterOptions cluster;
  Parameters resources;  // The resource options as they were given, by name.
};

std::vector<Flag> jobs_flags(JobsOptions& options) {
  using Value = const std::string&;
  std::vector<Flag> flags = {
      {"file", 'f', "SCRIPT", "Run this script for each record, with the columns as its parameters.",
       [&](Value path) { options.script = path; }},
      {"set", 0, "NAME=VALUE", "One more parameter for the script.",
       [&](Value text) { set_parameter(options.parameters, text); }},
      {"jobs", 'j', "N", "How many jobs run at once; by default, one per CPU.",
       [&](Value text) { options.slots = parse_count(text, "-j"); }},
      {"state", 0, "DIR", "Where the logs and status.csv go; by default QUEUE.state.",
       [&](Value folder) { options.state = folder; }},
      {"read", 0, "OPTIONS", "Options of the read step, for a queue that needs them.",
       [&](Value text) { options.read_options = text; }},
      {"retries", 0, "N", "Try a failed job up to N more times.",
       [&](Value text) { options.retries = parse_count(text, "--retries"); }},
      {"progress", 0, nullptr, "Show progress also where standard error is no terminal.",
       [&](Value) { options.progress = true; }},
  };
  for (Flag& flag : cluster_flags(options.cluster)) flags.push_back(std::move(flag));
  for (Flag& flag : resource_flags(options.resources)) flags.push_back(std::move(flag));
  return flags;
}

JobsOptions parse_arguments(std::span<const std::string> arguments) {
  JobsOptions options;
  parse_default_flags(resource_flags());
  const auto dashes = std::ranges::find(arguments, "--");
  const std::vector<std::string> operands = parse_flags({arguments.begin(), dashes}, jobs_flags(options));
  if (dashes != arguments.end()) options.command.assign(dashes + 1, arguments.end());
  if (operands.size() != 1 || options.script.has_value() == !options.command.empty()) {
    throw UsageError("jobs takes one queue, and then either -f SCRIPT or -- COMMAND ARG...");
  }
  options.queue = operands[0];
  if (options.slots == 0U) throw UsageError("-j must be at least 1");
  if (options.script == "-") throw UsageError("each job reads the script, so it must be a file");
  if (!options.script && !options.parameters.empty())
    throw UsageError("--set is for a script, given with -f");
  if (options.state == "" ||
      (!options.state && (options.queue == "-" || options.queue.starts_with("/dev/")))) {
    throw UsageError("name a folder for the queue's logs and status with --state DIR");
  }
  check_cluster_options(options.cluster);
  return options;
}

Parameters parameters_of(const Job& job, const Queue& queue, const JobsOptions& options) {
  Parameters parameters = queue.parameters(job);
  std::erase_if(parameters, [](const auto& entry) { return entry.first.find('=') != std::string::npos; });
  parameters.insert(options.parameters.begin(), options.parameters.end());
  return parameters;
}

// A mistake that only some records' values cause is those jobs' failure, so one record that passes is enough.
void check_script(const std::string& program, const Queue& queue, const JobsOptions& options) {
  constexpr size_t kRecordsTried = 20;
  for (const std::string& column : queue.columns) {
    if (options.parameters.contains(column))
      throw UsageError("--set {} clashes with a column of the queue", printable(column));
  }
  std::optional<ProgramError> mistake;
  for (size_t job = 0; job < std::min(queue.jobs.size(), kRecordsTried); ++job) {
    try {
      build_graph(program, {parameters_of(queue.jobs[job], queue, options), {}, {}});
      return;
    } catch (const ProgramError& error) {
      if (!mistake) mistake = error;
    }
  }
  if (mistake) throw UsageError("{}", render(*mistake, program, *options.script));
}

size_t count_slots(const Queue& queue, const JobsOptions& options) {
  uint64_t slots =
      options.slots.value_or(options.cluster.enabled ? kDefaultClusterSlots : settings().threads);
  slots = std::min<uint64_t>(slots, queue.jobs.size());
  const auto lower_to = [&](uint64_t most, const char* why) {
    most = std::max<uint64_t>(most, 1);
    if (most < slots && options.slots)
      note(fmt::format("running {} at a time, as {}", plural(most, "job"), why));
    slots = std::min(slots, most);
  };
  constexpr uint64_t kOtherDescriptors = 16;
  lower_to(descriptor_limit() - std::min(descriptor_limit(), kOtherDescriptors), "ulimit -n allows no more");
  if (options.script && !options.cluster.enabled)
    lower_to(settings().memory / kLeastMemory, "--memory allows no more");
  return std::max<uint64_t>(slots, 1);
}

// What every run of the script starts with. On one machine, the jobs share its resources.
std::vector<std::string> script_command(const JobsOptions& options, size_t slots) {
  Parameters resources = options.resources;
  if (!options.cluster.enabled) {
    resources["memory"] = std::to_string(settings().memory / slots);
    resources["threads"] = std::to_string(std::max<size_t>(settings().threads / slots, 1));
    if (settings().max_tmp != kUnlimited) resources["max-tmp"] = std::to_string(settings().max_tmp / slots);
  }
  resources.erase("quiet");
  std::vector<std::string> words = {own_executable(), "-f", *options.script};
  for (const auto& [name, value] : resources) words.insert(words.end(), {"--" + name, value});
  return words;
}

int run_jobs(std::span<const std::string> arguments) {
  const JobsOptions options = parse_arguments(arguments);
  std::vector<std::string> recipe = options.command;
  if (options.script) {
    // The empty word keeps a script from ever counting as a command.
    recipe = {"", read_script(*options.script)};
    for (const auto& [name, value] : options.parameters) recipe.insert(recipe.end(), {name, value});
  }
  const Queue queue = read_queue(options.queue, options.read_options, recipe);
  if (options.script) check_script(recipe[1], queue, options);

  const size_t slots = count_slots(queue, options);
  const std::vector<std::string> script =
      options.script ? script_command(options, slots) : std::vector<std::string>();
  const auto command = [&](const Job& job) {
    std::vector<std::string> words = script;
    for (const std::string& word : options.command) words.push_back(queue.fill(word, job));
    if (!options.script) return words;
    for (const auto& [name, value] : parameters_of(job, queue, options)) {
      words.insert(words.end(), {"--set", fmt::format("{}={}", name, value)});
    }
    return words;
  };
  const auto make_launcher = [&] {
    return options.cluster.enabled
               ? make_slurm_launcher(*options.cluster.work, options.cluster.sbatch.value_or(""))
               : make_local_launcher(slots);
  };
  const bool progress = !settings().quiet && (options.progress || isatty(STDERR_FILENO) != 0);
  run_queue(queue, {options.state.value_or(options.queue + ".state"), slots, options.retries, progress,
                    command, make_launcher});
  return 0;
}

}  // namespace

const Command kJobsCommand = {"jobs", "QUEUE [OPTIONS] (-f SCRIPT | -- COMMAND ARG...)",
                              "Runs a script or a command once for each record of a table.", run_jobs, [] {
                                JobsOptions unused;
                                return describe_flags(jobs_flags(unused));
                              }};

}  // namespace wring
