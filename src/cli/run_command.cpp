#include "cli/run_command.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "base/message.h"
#include "base/settings.h"
#include "cli/program_text.h"
#include "cli/progress.h"
#include "cli/resource_flags.h"
#include "cli/stats.h"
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
  for (Flag& flag : resource_flags()) flags.push_back(std::move(flag));
  return flags;
}

void print(const std::string& text) {
  Outputs outputs;
  ByteSink& sink = outputs.open({.text = "-", .environment = {}});
  sink.write(text);
  sink.close();
  outputs.commit();
}

void run_program(const std::string& program, const RunOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [start] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Outputs outputs;
  Plan plan(build_graph(program, options.invocation), options.stats || options.stats_json);
  if (options.explain) {
    plan.open(nullptr);
    return print(explain(plan));
  }
  {
    const Progress progress(options.progress);
    ByteSink* json =
        options.stats_json ? &outputs.open({.text = *options.stats_json, .environment = {}}) : nullptr;
    plan.open(&outputs);
    plan.run();
    if (json != nullptr) {
      json->write(stats_json(plan, seconds()));
      json->close();
    }
    outputs.commit();
  }
  if (options.stats) std::fputs(stats_text(plan, seconds()).c_str(), stderr);
}

int run(std::span<const std::string> arguments) {
  RunOptions options;
  const std::vector<Flag> flags = run_flags(options);
  parse_default_flags(flags);
  std::vector<std::string>& operands = options.invocation.files = parse_flags(arguments, flags);
  fit_blocks_to_budget();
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
                             "Runs a program on the files, or on standard input if there are none.", run, [] {
                               RunOptions unused;
                               return describe_flags(run_flags(unused));
                             }};

}  // namespace wring
