#pragma once

#include <string>
#include <vector>

namespace wring {

std::string read_script(const std::string& path);

// For a program that did not parse: throws a UsageError if it looks like a file name, or like a program that
// the shell split into words.
void refuse_misplaced_argument(const std::string& program, const std::vector<std::string>& files);

}  // namespace wring
