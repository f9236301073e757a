#include "steps/write/path_pattern.h"

#include <xxhash.h>

#include <algorithm>

#include "base/message.h"

namespace wring {
namespace {

using Escaping = PathPattern::Escaping;

// File systems allow 255 bytes in a name, some of which the pattern's own text needs.
constexpr size_t kRoomForValues = 200;
constexpr size_t kDigestSize = 34;

bool is_alphanumeric(unsigned char byte) {
  return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

// Every % that a value holds is escaped, so no value can spell another's escapes, "%missing" or a digest.
std::string escape(std::string_view value, Escaping escaping, size_t room) {
  if (value.empty()) return "%missing";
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

}  // namespace

PathPattern::PathPattern(const ast::Text& path, bool numbered) {
  const std::string& text = path.value;
  const auto is_syntax = [&](size_t at, char brace) {
    return at < text.size() && text[at] == brace &&
           std::none_of(path.from_parameters.begin(), path.from_parameters.end(),
                        [&](const auto& range) { return at >= range.first && at < range.second; });
  };
  for (size_t at = 0; at < text.size(); ++at) {
    const bool doubled =
        (text[at] == '{' || text[at] == '}') && is_syntax(at, text[at]) && is_syntax(at + 1, text[at]);
    if (doubled || !is_syntax(at, '{')) {
      tail_ += text[at];
      at += doubled ? 1 : 0;
      continue;
    }
    size_t close = at;
    while (close < text.size() && !is_syntax(close, '}')) ++close;
    if (close == text.size())
      throw ProgramError(path.span, "a {{ in the path never closes; write {{{{ for a brace");
    const std::string name = text.substr(at + 1, close - at - 1);
    slots_.push_back({std::exchange(tail_, {}), numbered && name == "part"});
    if (!slots_.back().is_part) columns_.push_back({name, path.span});
    at = close;
  }
}

bool PathPattern::has_part() const {
  return std::any_of(slots_.begin(), slots_.end(), [](const Slot& slot) { return slot.is_part; });
}

std::string PathPattern::fill(std::span<const std::string_view> values, const uint64_t* part,
                              Escaping escaping) const {
  const size_t room = std::max(kRoomForValues / std::max<size_t>(values.size(), 1), kDigestSize + 6);
  std::string path;
  auto value = values.begin();
  for (const Slot& slot : slots_) {
    path += slot.before;
    if (slot.is_part && part == nullptr) return path;
    path += slot.is_part ? std::to_string(*part) : escape(*value++, escaping, room);
  }
  path += tail_;
  return path == "-" ? "./-" : path;
}

std::string PathPattern::path(std::span<const std::string_view> values, uint64_t part,
                              Escaping escaping) const {
  return fill(values, &part, escaping);
}

std::string PathPattern::path_before_part(std::span<const std::string_view> values, Escaping escaping) const {
  return fill(values, nullptr, escaping);
}

}  // namespace wring
