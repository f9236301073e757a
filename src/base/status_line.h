// One line at the bottom of standard error that is drawn again and again. Thread-safe.
#pragma once

#include <string_view>

namespace wring {

// Where standard error is no terminal, each status is a line of its own.
void show_status(std::string_view text);
// Before anything else is printed on the terminal.
void clear_status();
// Records are about to be shown or typed on the terminal: no more status is drawn there.
void end_status();

}  // namespace wring
