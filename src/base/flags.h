// Command-line options, from one table per command that also gives its help.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace wring {

struct Flag {
  const char* name;   // Without the dashes.
  char letter;        // 0 if there is no short form.
  const char* value;  // What help calls the value; null if the flag takes none.
  const char* help;
  std::function<void(const std::string&)> apply;
};

// Applies the flags in `arguments`, wherever they stand before a "--", and returns the other arguments.
// An unknown flag is a UsageError that names the nearest one.
std::vector<std::string> parse_flags(std::span<const std::string> arguments, const std::vector<Flag>& flags);

struct FlagHelp {
  std::string form;  // "-o, --output FILE"
  std::string name;
  std::string help;
  bool takes_value;
};

std::vector<FlagHelp> describe_flags(const std::vector<Flag>& flags);

}  // namespace wring
