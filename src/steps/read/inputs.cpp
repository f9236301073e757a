#include "steps/read/inputs.h"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/message.h"
#include "base/plan_memory.h"
#include "data/character.h"
#include "io/url.h"

namespace wring {
namespace {

// Takes the digits at the start of `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

// A file whose own name looks like a pattern stands for itself.
std::vector<std::string> expand(const std::string& path) {
  struct stat status {};
  if (path.find_first_of("*?[") == std::string::npos || is_url(path) || lstat(path.c_str(), &status) == 0)
    return {path};
  glob_t found{};
  const int outcome = glob(
      path.c_str(), GLOB_MARK | GLOB_NOSORT,
      [](const char*, int error) { return error == ENOENT || error == ENOTDIR ? 0 : 1; }, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (outcome != 0 && outcome != GLOB_NOMATCH)
    throw Error("{}: a folder on the way cannot be read", printable(path));
  std::erase_if(paths, [](const std::string& one) { return one.ends_with('/'); });
  if (paths.empty()) throw Error("{}: no file matches", printable(path));
  std::ranges::sort(paths, is_naturally_before);
  return paths;
}

}  // namespace

bool is_naturally_before(std::string_view a, std::string_view b) {
  const bool by_bytes = a < b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const std::string_view left = take_number(a);
      const std::string_view right = take_number(b);
      if (left != right) return std::pair(left.size(), left) < std::pair(right.size(), right);
    } else {
      if (a[0] != b[0]) return a.substr(0, 1) < b.substr(0, 1);
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? by_bytes : a.empty();
}

uint64_t ReadInput::stored_size() const {
  struct stat status {};
  return !is_pipe && stat(spec.text.c_str(), &status) == 0 ? status.st_size : 0;
}

std::vector<ReadInput> open_inputs(const ReadRequest& request) {
  std::vector<ReadInput> inputs;
  const auto add = [&](InputSpec::Kind kind, const std::string& text) {
    InputSpec spec;
    spec.kind = kind;
    spec.text = text;
    if (kind == InputSpec::Kind::command) spec.environment = request.invocation.environment();
    spec.member = request.member;
    spec.decode_bom = request.transcodes && !request.options.encoding;
    const bool is_stdin = kind == InputSpec::Kind::path && text == "-";
    std::shared_ptr<Input> input = open_input(spec);
    const bool is_pipe = is_stdin || input->is_pipe();
    std::string name = is_stdin ? "standard input" : is_url(text) ? without_password(text) : text;
    if (!is_pipe) {
      charge_input_file(text.size());
      input.reset();
      spec.is_counted = true;
    }
    inputs.push_back({std::move(spec), std::move(name), std::move(input), is_pipe});
  };
  for (const std::string& pattern : request.paths) {
    for (const std::string& path : expand(pattern)) add(InputSpec::Kind::path, path);
  }
  if (request.command) add(InputSpec::Kind::command, *request.command);
  return inputs;
}

}  // namespace wring
