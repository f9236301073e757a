#include "cli/program_text.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/message.h"
#include "io/whole_file.h"

namespace wring {
namespace {

bool is_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode);
}

}  // namespace

std::string read_script(const std::string& path) {
  if (path != "-" && !is_file(path))
    throw UsageError("there is no script {}; -f takes a file that holds a program", printable(path));
  return read_whole_file(path == "-" ? "/dev/stdin" : path);
}

void set_parameter(Parameters& parameters, const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw UsageError("--set needs NAME=VALUE, not {}", show(assignment));
  parameters[assignment.substr(0, equals)] = assignment.substr(equals + 1);
}

void refuse_foreign_options(std::span<const std::string> arguments) {
  const auto is_among = [](const std::string& word, std::string_view list) {
    return word.starts_with('-') && list.find(" " + word + " ") != std::string_view::npos;
  };
  for (const std::string& word : arguments) {
    if (word == "--") return;
    if (is_among(word, " -o --output "))
      throw UsageError("there is no {}; end the program with | write \"FILE\"", word);
    if (is_among(word,
                 " --csv --icsv --tsv --itsv --ocsv --ojson --opprint --c2p --c2j -F -d --delimiter ")) {
      throw UsageError(
          "there is no {}: the input's format is detected, or given as in read delimiter=\";\", and --to "
          "sets the output's",
          word);
    }
  }
}

void refuse_misplaced_argument(const std::string& program, const std::vector<std::string>& files) {
  const std::string quoted = printable(shell_quote(program));
  if (is_file(program) && program.ends_with(".wr"))
    throw UsageError("{0} is a script; run it with wring -f {0}", quoted);
  if (is_file(program))
    throw UsageError("{0} is a file, but the program comes first, as in wring 'head 5' {0}", quoted);
  const bool is_one_word = program.find_first_of(" \t\n") == std::string::npos;
  if (!is_one_word || files.empty() || is_file(files[0]) || files[0] == "-") return;
  std::string words = program;
  for (size_t i = 0; i < files.size() && !is_file(files[i]); ++i) words += " " + files[i];
  throw UsageError("the program must be one argument; put it in single quotes, as in wring {} FILE",
                   printable(shell_quote(words)));
}

}  // namespace wring
