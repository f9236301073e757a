#pragma once

#include "format/input_formats.h"
#include "steps/step.h"

namespace wring {

// A read step as written.
struct ReadRequest {
  std::vector<std::string> paths;  // Globs are not yet expanded.
  std::optional<std::string> command;
  Invocation invocation;

  const InputFormat* format = nullptr;  // Null: by name, then by content.
  FormatOptions options;
  bool transcodes = true;  // False if the format is to see the bytes as they are.

  bool is_ebcdic = false;
  std::optional<std::string> scrub;
  std::optional<std::string> member;
  std::optional<ast::Text> source_column;
  bool unites = false;
  std::optional<ast::Text> rejects;
  uint64_t max_rejects = kUnlimited;
};

// Puts a caret under what `check` says of an option's value, if the option was given.
void check_option(const Options& given, std::string_view name,
                  const std::function<void(const std::string&)>& check);

// fixed=, copybook= and what goes with them. Needs the encoding and scrub= applied.
void apply_layout_options(const Options& given, ReadRequest& request);

// Mistakes are ProgramErrors.
void apply_read_options(const Options& given, ReadRequest& request);

}  // namespace wring
