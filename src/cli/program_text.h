#pragma once

#include <span>
#include <string>
#include <vector>

#include "lang/ast.h"

namespace wring {

std::string read_script(const std::string& path);

// For --set NAME=VALUE.
void set_parameter(Parameters& parameters, const std::string& assignment);

// Throws a UsageError that says what wring has instead of another tool's option for files or formats.
void refuse_foreign_options(std::span<const std::string> arguments);

// For a program that did not parse: throws a UsageError if it looks like a file name, or like a program that
// the shell split into words.
void refuse_misplaced_argument(const std::string& program, const std::vector<std::string>& files);

}  // namespace wring
