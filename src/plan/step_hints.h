#pragma once

#include "lang/parser.h"

namespace wring {

// Names the nearest step or view, or what wring calls the step that SQL, SAS or Miller calls `name`.
// `rest` stands after the name.
[[noreturn]] void throw_unknown_step(const ast::Name& name, const Parser& rest,
                                     std::vector<std::string> views);

}  // namespace wring
