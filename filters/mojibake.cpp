#include "filters/mojibake.h"

#include <algorithm>
#include <bit>

namespace wring {
namespace {

// Bytes 0x80 to 0x9F.
constexpr std::u32string_view kWindows1252 = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
// These follow a word in ordinary text: IRMÃ” is no mistake.
constexpr std::u32string_view kWordClosers = U"…‘’“”–—«»™®\xA0";
// The longest double-encoded character, and the byte after it.
constexpr size_t kReach = 12;

std::optional<char> continuation_byte_of(char32_t code) {
  if (code >= 0x80 && code < 0xC0) return static_cast<char>(code);
  const size_t index = kWindows1252.find(code);
  return index == std::u32string_view::npos ? std::nullopt : std::optional(static_cast<char>(0x80 + index));
}

bool is_capital(char byte) { return byte >= 'A' && byte <= 'Z'; }

bool is_plausible(char32_t code) {
  return (code >= 0xA0 && code < 0x180) || (code >= 0x380 && code < 0x480) ||
         (code >= 0x2000 && code < 0x2800) || code == 0xFE0F || code == kByteOrderMarkCode ||
         code == 0xFFFD || (code >= 0x1F000 && code < 0x20000);
}

}  // namespace

std::optional<Mojibake> mojibake_at(std::string_view text, size_t at) {
  Rune rune = first_rune(text.substr(at));
  if (rune.code < 0xC2 || rune.code > 0xF0) return std::nullopt;
  const bool is_a_circumflex = rune.code == 0xC2;  // Hardly any word ends in it.
  const size_t size = std::countl_one(static_cast<uint8_t>(rune.code));
  std::string original(1, static_cast<char>(rune.code));
  size_t end = at + rune.size;
  for (; original.size() < size; end += rune.size) {
    if (end == text.size()) return std::nullopt;
    rune = first_rune(text.substr(end));
    const std::optional<char> byte = continuation_byte_of(rune.code);
    if (!byte) return std::nullopt;
    original += *byte;
  }
  const bool ends_word =
      size == 2 && !is_a_circumflex && kWordClosers.find(rune.code) != std::u32string_view::npos && at > 0 &&
      is_capital(text[at - 1]) && (end == text.size() || !is_capital(static_cast<char>(text[end] & ~0x20)));
  if (ends_word || !is_plausible(first_rune(original).code)) return std::nullopt;
  return Mojibake{end - at, original};
}

void MojibakeRepair::feed(std::string_view padded, Buffer& out) {
  text_.append(padded);
  const bool ends_line = text_.view().ends_with('\n');
  repair_before(text_.size() - (ends_line ? 0 : std::min(kReach, text_.size())), out);
  const size_t spent = done_ - std::min<size_t>(done_, 1);
  text_.erase_front(spent);
  done_ -= spent;
}

void MojibakeRepair::finish(Buffer& out) {
  repair_before(text_.size(), out);
  text_.clear();
  done_ = 0;
}

void MojibakeRepair::repair_before(size_t limit, Buffer& out) {
  const std::string_view text = text_.view();
  if (found_.size() < text.size()) found_.resize(text.size());
  const size_t count = starts_.find_all(text, found_.data());
  for (size_t i = 0; i < count && found_[i] < limit; ++i) {
    const std::optional<Mojibake> mojibake = found_[i] < done_ ? std::nullopt : mojibake_at(text, found_[i]);
    if (!mojibake) continue;
    out.append(text.substr(done_, found_[i] - done_));
    out.append(mojibake->original);
    done_ = found_[i] + mojibake->size;
    ++count_;
  }
  if (done_ >= limit) return;
  out.append(text.substr(done_, limit - done_));
  done_ = limit;
}

}  // namespace wring
