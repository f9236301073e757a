#include "cli/resource_flags.h"

#include <cstdlib>

#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"

namespace wring {
namespace {

constexpr uint64_t kMostThreads = 1024;

uint64_t size_from(uint64_t least, const std::string& text, const char* option) {
  const uint64_t size = parse_size(text, option);
  if (size < least)
    throw UsageError("{} must be at least {}, not {}", option, format_size(least), show(text));
  return size;
}

}  // namespace

std::vector<Flag> resource_flags() {
  using Value = const std::string&;
  return {
      {"threads", 0, "N", "Worker threads; by default, the CPUs that the process may use.",
       [](Value text) {
         const uint64_t threads = parse_count(text, "--threads");
         if (threads == 0 || threads > kMostThreads)
           throw UsageError("--threads must be from 1 to {}", kMostThreads);
         settings().threads = static_cast<unsigned>(threads);
       }},
      {"block-size", 0, "SIZE", "The input that a worker takes at a time, from 64 bytes; 256K by default.",
       [](Value text) { settings().block_size = size_from(64, text, "--block-size"); }},
      {"memory", 0, "SIZE", "The whole process's budget, from 16M; by default half of what is available.",
       [](Value text) { settings().memory = size_from(kLeastMemory, text, "--memory"); }},
      {"tmp", 0, "DIR", "Where spills go; by default $TMPDIR, or /tmp.",
       [](Value folder) { settings().tmp_dir = folder; }},
      {"max-tmp", 0, "SIZE", "Stop if spills pass this size; 0 forbids them.",
       [](Value text) { settings().max_tmp = parse_size(text, "--max-tmp"); }},
      {"max-input", 0, "SIZE", "Stop once the inputs, decompressed, pass this size.",
       [](Value text) { settings().max_input = parse_size(text, "--max-input"); }},
      {"quiet", 'q', nullptr, "Hide notes and progress.", [](Value) { settings().quiet = true; }},
  };
}

std::vector<Flag> resource_flags(std::map<std::string, std::string>& given) {
  std::vector<Flag> flags = resource_flags();
  for (Flag& flag : flags) {
    flag.apply = [&given, name = flag.name, apply = flag.apply](const std::string& text) {
      apply(text);
      given[name] = text;
    };
  }
  return flags;
}

void parse_default_flags(const std::vector<Flag>& flags) {
  const char* text = std::getenv("WRING_OPTIONS");
  if (text == nullptr) return;
  std::vector<std::string> words(1);
  for (const char c : std::string_view(text)) {
    if (c != ' ') words.back() += c;
    if (c == ' ' && !words.back().empty()) words.emplace_back();
  }
  if (words.back().empty()) words.pop_back();
  const std::vector<std::string> operands = parse_flags(words, flags);
  if (!operands.empty()) throw UsageError("WRING_OPTIONS may hold only options, not {}", show(operands[0]));
}

}  // namespace wring
