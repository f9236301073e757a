#pragma once

#include "steps/step.h"

namespace wring {

Step parse_read(Parser& parser, const Invocation& invocation);
std::span<const OptionInfo> read_options();

// A read without options: of `path`, or else of the command line's files.
Step plain_read(const std::optional<ast::Text>& path, const Invocation& invocation);

}  // namespace wring
