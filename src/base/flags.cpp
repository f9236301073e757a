#include "base/flags.h"

#include <getopt.h>

#include "base/error.h"
#include "base/message.h"

namespace wring {
namespace {

constexpr int kFirstLongCode = 256;
constexpr int kOperandCode = 1;

[[noreturn]] void throw_unknown(const std::string& argument, const std::vector<Flag>& flags) {
  std::vector<std::string> names;
  names.reserve(flags.size());
  for (const Flag& flag : flags) names.push_back(fmt::format("--{}", flag.name));
  const std::string name = argument.substr(0, argument.find('='));
  throw UsageError("unknown option {}{}", printable(name), suggest(name, names));
}

}  // namespace

std::vector<std::string> parse_flags(std::span<const std::string> arguments, const std::vector<Flag>& flags) {
  std::string letters = "-:";
  std::vector<option> options;
  for (const Flag& flag : flags) {
    const int code = flag.letter != 0 ? flag.letter : kFirstLongCode + static_cast<int>(options.size());
    options.push_back({flag.name, flag.value != nullptr ? required_argument : no_argument, nullptr, code});
    if (flag.letter != 0) letters += fmt::format("{}{}", flag.letter, flag.value != nullptr ? ":" : "");
  }
  options.push_back({});

  std::vector<std::string> words = {"wring"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());

  std::vector<std::string> operands;
  optind = 0;
  for (int code = 0; (code = getopt_long(static_cast<int>(argv.size()), argv.data(), letters.c_str(),
                                         options.data(), nullptr)) != -1;) {
    if (code == kOperandCode) operands.emplace_back(optarg);
    if (code == ':') throw UsageError("{} needs a value", printable(words[optind - 1]));
    if (code == '?') {
      const bool is_short = optopt != 0 && !words[optind - 1].starts_with("--");
      throw_unknown(is_short ? std::string{'-', static_cast<char>(optopt)} : words[optind - 1], flags);
    }
    for (size_t i = 0; i < flags.size(); ++i) {
      if (options[i].val == code) flags[i].apply(optarg != nullptr ? optarg : "");
    }
  }
  operands.insert(operands.end(), words.begin() + optind, words.end());
  return operands;
}

std::vector<FlagHelp> describe_flags(const std::vector<Flag>& flags) {
  std::vector<FlagHelp> described;
  for (const Flag& flag : flags) {
    std::string form =
        fmt::format("{}--{}", flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "", flag.name);
    if (flag.value != nullptr) form.append(" ").append(flag.value);
    described.push_back({std::move(form), flag.name, flag.help, flag.value != nullptr});
  }
  return described;
}

}  // namespace wring
