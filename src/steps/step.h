// A step as parsed: what the plan must know before any input is opened, and how to bind it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "exec/operator.h"
#include "io/output.h"
#include "lang/parser.h"

namespace wring {

// What steps need to know of the command line.
struct Invocation {
  Parameters parameters;
  std::vector<std::string> files;
  std::optional<std::string> stdout_format;

  // The parameters as NAME=VALUE, for commands.
  std::vector<std::string> environment() const {
    std::vector<std::string> result;
    for (const auto& [name, value] : parameters) result.emplace_back(name).append("=").append(value);
    return result;
  }
};

struct Binding {
  const Schema& input;
  const Schema& other;  // Of the second input.
  size_t memory;        // The step's share of the budget, if it holds data.
  // The step sees only part of its input, so all that it holds must go through its sorters.
  bool distributed = false;
};

struct Step {
  enum class Flow {
    source,     // Has no input, and emits in finish().
    streaming,  // May emit as its input comes.
    blocking,   // Emits only in finish().
  };
  enum class Second {
    none,
    before,  // Must be complete before the first input flows.
    beside,  // May flow at the same time, from another thread.
    after,   // Must flow after the first input has ended.
  };

  Flow flow = Flow::streaming;
  bool holds_data = false;
  bool late_schema = false;  // Its columns are known only after Operator::settle_schema().

  std::optional<uint64_t> head = {};  // It passes on only this many first records.
  // Why it must see its whole input in one process; null if it need not.
  const char* stays_local = nullptr;

  // Steps that run just before this one and that it is built from, each with what --explain calls it.
  std::vector<Step> parts = {};
  std::string label = {};

  Second second = Second::none;
  std::optional<ast::Name> other_view = {};
  std::optional<ast::Text> other_path = {};
  std::optional<ast::Text> else_path = {};

  // For a source, its paths or command, and its options. Sources that agree in both are read once.
  std::vector<std::string> reads = {};
  std::string read_options = {};
  // For a write, its path ("-" for standard output) or command.
  std::optional<std::string> writes = {};

  // Called for all steps before any is bound, so that pipes open side by side. Never waits. `outputs` is null
  // under --explain, when nothing may be written and no sink command started.
  std::function<void(Outputs* outputs)> open = {};
  std::function<std::unique_ptr<Operator>(const Binding&)> bind = {};
};

struct StepInfo {
  const char* name;
  const char* syntax;
  const char* help;
  // The parser stands after the name.
  Step (*parse)(Parser& parser, const Invocation& invocation);
  std::span<const OptionInfo> (*options)() = nullptr;
};

std::span<const StepInfo> step_table();

}  // namespace wring
