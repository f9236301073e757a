// Folders, and values as the names of files in them.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace wring {

// File systems allow 255 bytes in a name; this leaves some for a prefix and a suffix.
constexpr size_t kLongestEscapedName = 200;

// How much of a value is written as %XX. Values that stand side by side can spell one name in several ways
// ("a-b" and "c", "a" and "b-c"); the stronger levels tell those apart.
enum class Escaping { needed, punctuation, first_byte };

// A name that no other value gets, that stays in its folder and is not hidden. If it would be longer than
// `room`, it ends in a digest.
std::string escape_file_name(std::string_view value, Escaping escaping, size_t room);

// None if the folder cannot be read. "" is the current one.
std::set<std::string> names_in_folder(const std::string& folder);
// As mkdir -p.
void create_folders(const std::string& folder);

}  // namespace wring
