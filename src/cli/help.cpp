#include "cli/help.h"

#include <utility>

#include "base/error.h"
#include "base/message.h"
#include "cli/commands.h"
#include "cli/reference.h"
#include "cli/run_command.h"
#include "io/whole_file.h"

namespace wring {
namespace {

constexpr size_t kLineWidth = 100;

constexpr const char* kIntroduction = R"(wring: flat-file ETL in one pass

usage: wring [OPTIONS] PROGRAM [FILE...]
       wring [OPTIONS] -f SCRIPT [FILE...]
       wring COMMAND ...

A program is steps joined by |, in single quotes. With no FILE it reads standard input.

  wring 'where amount > 100 and region == "north" | keep key, amount' sales.csv.gz
  wring 'summarise count(), total = sum(amount) by region | sort total desc' sales.csv
  wring 'join left "customers.csv" on key | write "joined.csv.zst"' sales.csv
  wring describe sales.csv

)";

// Each section's names, wrapped.
std::string topic_index() {
  constexpr size_t kIndent = 18;
  std::string text;
  std::string section;
  for (const Topic& topic : language_topics()) {
    const bool starts_section = std::exchange(section, topic.section) != topic.section;
    if (starts_section || text.size() - text.rfind('\n') + topic.name.size() > kLineWidth) {
      text += fmt::format("\n  {:<{}}", starts_section ? section : "", kIndent - 3);
    }
    text += " " + topic.name;
  }
  return "The language (wring help NAME explains each):" + text + "\n";
}

std::string flags_help(const Command& command) {
  std::string text;
  for (const FlagHelp& flag : command.flags()) text += fmt::format("  {:<22}  {}\n", flag.form, flag.help);
  return text;
}

std::string overview() {
  std::string text = kIntroduction + topic_index() + "\nCommands (wring COMMAND --help):\n";
  for (const Command& command : command_table())
    text += fmt::format("  {:<10}{}\n", command.name, command.help);
  return text + "\nOptions:\n" + flags_help(kRunCommand) + "\nMore: man wring, man wring-language.\n";
}

std::string topic_help(const Topic& topic) {
  std::string text = fmt::format("{}\n  {}\n", topic.syntax, topic.help);
  if (!topic.options.empty()) text += "\n";
  for (const auto& [form, help] : topic.options) text += fmt::format("  {:<22}  {}\n", form, help);
  return text;
}

// A name such as first or scrub may be a step, a function and a command at once.
std::string help_on(const std::string& name) {
  std::string text;
  std::vector<std::string> names;
  const auto add = [&](const std::string& entry) { text += (text.empty() ? "" : "\n") + entry; };
  for (const Topic& topic : language_topics()) {
    if (equal_ignoring_case(topic.name, name) || equal_ignoring_case(topic.section, name))
      add(topic_help(topic));
    names.push_back(topic.name);
  }
  for (const Command& command : command_table()) {
    if (name == command.name) add(command_help(command));
    names.emplace_back(command.name);
  }
  if (text.empty()) throw UsageError("there is no help on {}{}", printable(name), suggest(name, names));
  return text;
}

int run_help(std::span<const std::string> arguments) {
  if (arguments.size() > 1) throw UsageError("help takes one name, as in wring help join");
  write_whole_file("-", arguments.empty() ? overview() : help_on(arguments[0]));
  return 0;
}

}  // namespace

const Command kHelpCommand = {"help", "[NAME]",
                              "Explains a step, function or command, or a section such as steps or dates.",
                              run_help, [] { return describe_flags({}); }};

std::string command_help(const Command& command) {
  if (*command.name == 0) return overview();
  const std::string flags = flags_help(command);
  return fmt::format("usage: wring {} {}\n  {}\n{}{}", command.name, command.syntax, command.help,
                     flags.empty() ? "" : "\n", flags);
}

}  // namespace wring
