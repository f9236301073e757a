#include "io/file_names.h"

#include <dirent.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/message.h"

namespace wring {
namespace {

constexpr size_t kDigestSize = 34;

bool is_alphanumeric(unsigned char byte) {
  return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

}  // namespace

// Every % that a value holds is escaped, so no value can spell another's escapes, "%missing" or a digest.
std::string escape_file_name(std::string_view value, Escaping escaping, size_t room) {
  if (value.empty()) return "%missing";
  room = std::max(room, kDigestSize + 6);
  const std::string_view start = value.substr(0, room + 1);
  const bool plain_text = printable(start) == start;
  std::string name;
  for (const unsigned char byte : start) {
    bool escaped = byte < ' ' || byte == 0x7F || byte == '/' || byte == '\\' || byte == '%';
    escaped = escaped || (byte >= 0x80 && !plain_text) || (byte == '.' && name.empty());
    escaped = escaped || (escaping >= Escaping::punctuation && !is_alphanumeric(byte));
    escaped = escaped || (escaping == Escaping::first_byte && name.empty());
    if (escaped) {
      name += fmt::format("%{:02X}", byte);
    } else {
      name += static_cast<char>(byte);
    }
  }
  if (name.size() <= room) return name;
  size_t kept = room - kDigestSize;
  while (kept > 0 && (name[kept] & 0xC0) == 0x80) --kept;
  const XXH128_hash_t digest = XXH3_128bits(value.data(), value.size());
  return fmt::format("{}%~{:016x}{:016x}", name.substr(0, kept), digest.high64, digest.low64);
}

std::set<std::string> names_in_folder(const std::string& folder) {
  std::set<std::string> names;
  if (DIR* listing = opendir(folder.empty() ? "." : folder.c_str())) {
    while (const dirent* entry = readdir(listing)) names.emplace(entry->d_name);
    closedir(listing);
  }
  return names;
}

void create_folders(const std::string& folder) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) throw Error("cannot create {}: {}", printable(folder), problem.message());
}

}  // namespace wring
