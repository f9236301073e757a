// Wording shared by all messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wring {

// `text` made safe for a terminal: control, invisible and invalid bytes become \xC9 or \u{A0}.
std::string printable(std::string_view text);

// A user's value for a message: printable, in double quotes, and shortened if long.
std::string show(std::string_view value);

// `word` as one argument of a POSIX shell.
std::string shell_quote(std::string_view word);

// "1 record", "2 records".
std::string plural(uint64_t count, std::string_view noun);

// "; did you mean NAME?" for the nearest of `names`, or else "; choose from A, B, ...".
std::string suggest(std::string_view wrong, const std::vector<std::string>& names);

bool equal_ignoring_case(std::string_view a, std::string_view b);
// Equal for just such texts.
std::u32string folded(std::string_view text);

// Prints "wring: note: TEXT" on standard error, unless the run is quiet. Thread-safe.
void note(std::string_view text);

}  // namespace wring
