#pragma once

#include "steps/step.h"

namespace wring {

Step parse_write(Parser& parser, const Invocation& invocation);
std::span<const OptionInfo> write_options();

// A write without options: to `path`, or else to standard output.
Step plain_write(const std::optional<ast::Text>& path, const Invocation& invocation);

}  // namespace wring
