// The functions other than aggregates. The table also feeds help and the manual.
#pragma once

#include <span>

#include "expr/expr.h"
#include "lang/options.h"

namespace wring {

struct Call;

constexpr size_t kAnyNumber = SIZE_MAX;

struct FunctionInfo {
  const char* name;
  const char* family;
  const char* syntax;
  const char* help;
  // Not counting NAME=VALUE arguments. With kAnyNumber, a..b and cols() stand for their columns.
  size_t least_arguments;
  size_t most_arguments;
  // Null for the functions across records, which steps supply.
  ExprPtr (*make)(const Call& call);
  std::span<const OptionInfo> (*options)() = nullptr;
};

std::span<const FunctionInfo> function_table();
// Null if there is none. The parser has put a call's name in lower case.
const FunctionInfo* find_function(std::string_view name);

// Throws ProgramError if `call` has too few or too many arguments, or named ones that the function lacks.
void check_arguments(const ast::Expr& call, const FunctionInfo& function);

}  // namespace wring
