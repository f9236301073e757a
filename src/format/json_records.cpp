#include "format/json_records.h"

#include <algorithm>

#include "format/find_byte.h"

namespace wring {
namespace {

size_t after_space(std::string_view text, size_t at) {
  while (at < text.size() && (text[at] == ' ' || text[at] == '\t' || ends_line(text[at]))) ++at;
  return at;
}

// The size of the object that `padded` starts with, or 0 if it does not end there.
size_t object_size(std::string_view padded) {
  // With nothing nested or escaped, and its quotes in pairs, the first closing brace is the one.
  const std::string_view flat = padded.substr(1, padded.find('}'));
  if (flat.ends_with('}')) {
    uint8_t quotes = 0;
    uint8_t others = 0;
    for (const char byte : flat) {
      quotes += static_cast<uint8_t>(byte == '"');
      others |= static_cast<uint8_t>(byte == '{') | static_cast<uint8_t>(byte == '\\');
    }
    if (quotes % 2 == 0 && others == 0) return flat.size() + 1;
  }
  const char* const end = padded.end();
  size_t depth = 0;
  for (const char* at = padded.begin(); (at = find_byte(at, end, '{', '}', '"')) < end; ++at) {
    if (*at == '"') {
      for (++at; (at = find_byte(at, end, '"', '\\')) < end && *at == '\\';) at = std::min(at + 2, end);
    } else if (*at == '{') {
      ++depth;
    } else if (--depth == 0) {
      return at + 1 - padded.begin();
    }
  }
  return 0;
}

}  // namespace

bool starts_with_two_objects(std::string_view padded) {
  const size_t size = object_size(padded);
  return size > 0 && padded.substr(after_space(padded, size)).starts_with('{');
}

JsonCursor::Item JsonCursor::next_line() {
  const LineCursor::Line line = lines_.next();
  return {line.text.substr(after_space(line.text, 0)), line.size, 1};
}

JsonCursor::Item JsonCursor::take(std::string_view text, size_t size) {
  const size_t lines = count_line_ends(rest_.substr(0, size));
  rest_.remove_prefix(size);
  return {text, size, lines};
}

// An array's element is taken with its comma, and the last only at the end of the stream. So a block needs
// no knowledge of earlier ones to tell that the array is cut short.
JsonCursor::Item JsonCursor::next_object() {
  const bool in_array = framing_ == JsonFraming::array;
  const auto fault = [&](const char* what) { return Item{rest_, 1, 0, what}; };
  if (const size_t space = after_space(rest_, 0); space > 0) return take({}, space);
  if (rest_.empty())
    return at_end_ && in_array && !array_closed_ ? fault("a JSON array that never closes") : Item{};
  size_t size = 0;
  if (rest_[0] == '{') {
    size = object_size(rest_);
    if (size == 0) return at_end_ ? fault("a JSON object that never closes") : Item{};
  } else if (!in_array || rest_[0] != ']') {
    return fault("something other than a JSON object");
  }
  if (!in_array) return take(rest_.substr(0, size), size);
  const size_t next = after_space(rest_, size);
  if (next == rest_.size()) return at_end_ ? fault("a JSON array that never closes") : Item{};
  if (rest_[next] == ',') return take(rest_.substr(0, size), next + 1);
  if (rest_[next] != ']') return fault("a JSON object with no comma after it");
  if (after_space(rest_, next + 1) < rest_.size()) return fault("text after the end of a JSON array");
  array_closed_ = at_end_;
  return at_end_ ? take(rest_.substr(0, size), rest_.size()) : Item{};
}

// Of the places where one object follows another, the least nested is likeliest to be between records.
size_t guess_json_cut(JsonFraming framing, std::string_view window) {
  if (framing == JsonFraming::lines) return after_last_line_end(window);
  size_t best = 0;
  ptrdiff_t best_depth = PTRDIFF_MAX;
  ptrdiff_t depth = 0;
  for (size_t at = window.size(); at-- > 0;) {
    if (window[at] == '{') --depth;
    if (window[at] != '}') continue;
    size_t cut = at + 1;
    if (framing == JsonFraming::array) cut = after_space(window, cut) + 1;
    if (depth < best_depth && cut <= window.size() &&
        (framing != JsonFraming::array || window[cut - 1] == ',')) {
      best = cut;
      best_depth = depth;
    }
    ++depth;
  }
  return best;
}

}  // namespace wring
