// Writes the manual pages, docs/reference.md and the shell completions from the tables that wring runs on.
// Usage: wring-manual SOURCE_FOLDER OUTPUT_FOLDER
#include <cstdio>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/reference.h"
#include "cli/run_command.h"
#include "io/whole_file.h"

namespace wring {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// A text line for roff, wrapped as mandoc's style check wants.
std::string roff(const std::string& plain) {
  constexpr size_t kWidth = 72;
  std::string text = replaced(replaced(plain, "\\", "\\e"), "-", "\\-");
  std::string lines;
  for (size_t end = 0; text.size() > kWidth && (end = text.rfind(' ', kWidth)) != std::string::npos;
       text.erase(0, end + 1)) {
    lines += "\\&" + text.substr(0, end) + "\n";
  }
  return lines + "\\&" + text + "\n";
}

std::string roff_item(const std::string& term, const std::string& help) {
  return ".TP\n\\fB" + replaced(replaced(term, "\\", "\\e"), "-", "\\-") + "\\fR\n" + roff(help);
}

std::string roff_options(const Command& command) {
  std::string text;
  for (const FlagHelp& option : command.flags()) text += roff_item(option.form, option.help);
  return text;
}

std::string roff_topics() {
  std::string text;
  std::string section;
  for (const Topic& topic : language_topics()) {
    if (section != topic.section) text += ".SS " + (section = topic.section) + "\n";
    text += roff_item(topic.syntax, topic.help);
    if (topic.options.empty()) continue;
    text += ".RS\n";
    for (const auto& [form, help] : topic.options) text += roff_item(form, help);
    text += ".RE\n";
  }
  return text;
}

std::string markdown_row(const std::string& term, const std::string& help) {
  return fmt::format("| `{}` | {} |\n", replaced(term, "|", "\\|"),
                     replaced(replaced(replaced(help, "|", "\\|"), "*", "\\*"), "<", "&lt;"));
}

std::string markdown_reference() {
  constexpr const char* kTableHead = "\n\n| | |\n|---|---|\n";
  std::string text = "# Reference\n\nEvery step, function and option, as `wring help` gives them.\n";
  std::string option_tables;
  std::string section;
  for (const Topic& topic : language_topics()) {
    if (section != topic.section) text += "\n## " + (section = topic.section) + kTableHead;
    text += markdown_row(topic.syntax, topic.help);
    if (topic.options.empty()) continue;
    option_tables += fmt::format("\n## Options of the {} `{}`{}", section == "Steps" ? "step" : "function",
                                 topic.name, kTableHead);
    for (const auto& [form, help] : topic.options) option_tables += markdown_row(form, help);
  }
  text += option_tables;
  std::vector<Command> commands = command_table();
  commands.insert(commands.begin(), kRunCommand);
  for (const Command& command : commands) {
    text += fmt::format("\n## `wring {}{}{}`\n\n{}", command.name, *command.name != 0 ? " " : "",
                        command.syntax, command.help);
    text += command.flags().empty() ? "\n" : kTableHead;
    for (const FlagHelp& option : command.flags()) text += markdown_row(option.form, option.help);
  }
  return text;
}

// The templates in man/templates mark the generated parts as @NAME@.
class Generator {
 public:
  Generator(std::string source, std::string output)
      : source_(std::move(source)), output_(std::move(output)) {}

  void run() {
    std::string roff_commands;
    for (const Command& command : command_table()) {
      const std::string name = command.name;
      roff_commands += roff_item("wring " + name, command.help);
      const std::string options = roff_options(command);
      fill("command.1", "man/wring-" + name + ".1",
           {{"TITLE", upper(name)},
            {"NAME", name},
            {"SYNTAX", roff(command.syntax)},
            {"HELP", roff(command.help)},
            {"OPTIONS", options.empty() ? "" : ".SH OPTIONS\n" + options},
            {"MORE", read_whole_file(source_ + "/man/templates/" + name + ".part")}});
    }
    fill("wring.1", "man/wring.1", {{"OPTIONS", roff_options(kRunCommand)}, {"COMMANDS", roff_commands}});
    fill("wring-language.7", "man/wring-language.7", {{"TOPICS", roff_topics()}});
    write_whole_file(output_ + "/docs/reference.md", markdown_reference());
    write_completions();
  }

 private:
  using Parts = std::vector<std::pair<std::string, std::string>>;

  static std::string upper(std::string text) {
    for (char& c : text) c = static_cast<char>(std::toupper(c));
    return text;
  }

  // A part that is whole lines replaces its mark's line.
  void fill(const std::string& name, const std::string& target, const Parts& parts) {
    std::string text = read_whole_file(source_ + "/man/templates/" + name);
    for (const auto& [mark, value] : parts) {
      text = replaced(text, fmt::format("@{}@{}", mark, value.empty() || value.ends_with('\n') ? "\n" : ""),
                      value);
    }
    write_whole_file(output_ + "/" + target, text);
  }

  void write_completions() {
    std::string commands;
    std::string topics;
    std::string cases;
    std::string fish;
    for (const Topic& topic : language_topics()) topics += (topics.empty() ? "" : " ") + topic.name;
    std::vector<Command> all = command_table();
    for (const Command& command : all) commands += (commands.empty() ? "" : " ") + std::string(command.name);
    all.push_back(kRunCommand);
    for (const Command& command : all) {
      const bool is_named = *command.name != 0;
      const std::string condition = is_named ? fmt::format("__fish_seen_subcommand_from {}", command.name)
                                             : "not __fish_seen_subcommand_from " + commands;
      std::string words;
      for (const FlagHelp& option : command.flags()) {
        words += (words.empty() ? "--" : " --") + option.name;
        fish += fmt::format("complete -c wring -n '{}' -l {}{} -d '{}'\n", condition, option.name,
                            option.takes_value ? " -r" : "",
                            replaced(replaced(option.help, "\\", "\\\\"), "'", "\\'"));
      }
      cases += fmt::format("    {}) choices='{}' ;;\n", is_named ? command.name : "*", words);
    }
    for (const char* name : {"wring.bash", "_wring", "wring.fish"}) {
      fill(name, std::string("completions/") + name,
           {{"COMMANDS", commands}, {"TOPICS", topics}, {"CASES", cases}, {"FISH", fish}});
    }
  }

  std::string source_;
  std::string output_;
};

}  // namespace
}  // namespace wring

int main(int count, char** words) {
  try {
    if (count != 3) throw wring::Error("usage: wring-manual SOURCE_FOLDER OUTPUT_FOLDER");
    wring::Generator(words[1], words[2]).run();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
