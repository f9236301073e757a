#include "format/json_object.h"

#include <simdjson.h>

#include "base/settings.h"
#include "filters/utf8.h"
#include "format/find_byte.h"

namespace wring {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

std::string_view without_trailing_space(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

// The end of the JSON number at `at`, or null. simdjson checks a number only by converting it, which refuses
// long ones. Something other than a digit must follow it.
[[gnu::always_inline]] inline const char* after_number(const char* at) {
  const auto digits = [&] {
    const char* const start = at;
    for (size_t count = 8; count == 8; at += count)
      count = std::countr_zero(non_digits(load<uint64_t>(at) ^ every_byte('0'))) / 8;
    return at > start;
  };
  if (*at == '-') ++at;
  if (*at == '0') {
    ++at;
  } else if (!digits()) {
    return nullptr;
  }
  if (*at == '.' && (++at, !digits())) return nullptr;
  if ((*at | ' ') != 'e') return at;
  at += at[1] == '+' || at[1] == '-' ? 2 : 1;
  return digits() ? at : nullptr;
}

// Most records are flat and have no escapes, and reading those in one sweep is much faster than indexing
// them first. It declines all else, and whatever is wrong, for simdjson to decide.
class FlatParser {
 public:
  // `padded` ends in a brace, which stops every sweep but a string's.
  explicit FlatParser(std::string_view padded) : at_(padded.begin()), end_(padded.end()) {}

  bool parse(ArenaList<JsonMember>& members) {
    const std::string_view text(at_, end_);
    if (!take('{')) return false;
    do {
      JsonMember member;
      if (!take('"') || !read_string(member.key) || !take(':') || !read_value(member.value)) return false;
      members.push_back(member);
    } while (take(','));
    return take('}') && at_ == end_ && ((seen_ & every_byte(0x80)) == 0 || is_utf8(text));
  }

 private:
  bool take(char wanted) {
    while (*at_ == ' ') ++at_;
    if (*at_ != wanted) return false;
    ++at_;
    return true;
  }

  bool read_string(std::string_view& out) {
    for (const char* const begin = at_; at_ < end_; at_ += 8) {
      const auto word = load<uint64_t>(at_);
      seen_ |= word;
      const uint64_t stops = bytes_below(word ^ every_byte('"'), 1) |
                             bytes_below(word ^ every_byte('\\'), 1) | bytes_below(word, ' ');
      if (stops == 0) continue;
      at_ += std::countr_zero(stops) / 8;
      out = {begin, at_};
      return at_ < end_ && *at_++ == '"';
    }
    return false;
  }

  bool read_value(Field& out) {
    std::string_view text;
    if (take('"')) {
      const bool is_plain = read_string(text);
      out = Field(text);
      return is_plain;
    }
    const char* const begin = at_;
    text = {begin, end_};
    if (*begin <= '9') {
      at_ = after_number(begin);
      if (at_ != nullptr) out = Field(begin, at_ - begin, Tag::exact);
      return at_ != nullptr;
    }
    at_ += text.starts_with("null") || text.starts_with("true") ? 4 : text.starts_with("false") ? 5 : 0;
    if (*begin != 'n') out = Field(begin, at_ - begin, Tag::literal);
    return at_ > begin;
  }

  const char* at_;
  const char* end_;
  uint64_t seen_ = 0;
};

class ObjectParser {
 public:
  ObjectParser(std::string_view text, ondemand::document& document, Arena& arena)
      : end_(text.end()),
        document_(document),
        arena_(arena),
        has_escapes_(text.find('\\') != std::string_view::npos) {}

  template <class Visit>
  error_code each_member(ondemand::object& object, size_t depth, const Visit& visit) {
    for (auto member : object) {
      ondemand::field field;
      SIMDJSON_TRY(std::move(member).get(field));
      const char* const begin = field.key().raw();
      JsonMember result{{begin, find_byte(begin, end_, '"', '\\')}, {}};
      if (*result.key.end() == '\\') {
        SIMDJSON_TRY(field.unescaped_key().get(result.key));
        result.key = arena_.copy(result.key);
      }
      SIMDJSON_TRY(read(field.value(), depth, result.value));
      visit(result);
    }
    return simdjson::SUCCESS;
  }

 private:
  [[gnu::always_inline]] error_code read(ondemand::value& value, size_t depth, Field& out) {
    const std::string_view token = without_trailing_space(value.raw_json_token());
    if (token.empty()) return simdjson::TAPE_ERROR;
    if (token[0] == '{' || token[0] == '[') return read_nested(value, token.begin(), depth, out);
    if (token[0] == '"') {
      // Taking the string keeps the iterator from skipping it as if it were a key.
      std::string_view text = token.substr(1, token.size() - 2);
      if (has_escapes_ && text.find('\\') != std::string_view::npos) {
        SIMDJSON_TRY(value.get_string().get(text));
        text = arena_.copy(text);
      } else {
        SIMDJSON_TRY(value.get_raw_json_string().error());
      }
      out = Field(text);
    } else if (after_number(token.begin()) == token.end()) {
      out = Field(token, Tag::exact);
    } else if (token == "true" || token == "false") {
      out = Field(token, Tag::literal);
    } else if (token != "null") {
      return simdjson::NUMBER_ERROR;
    }
    return simdjson::SUCCESS;
  }

  [[gnu::noinline]] error_code read_nested(ondemand::value& value, const char* begin, size_t depth,
                                           Field& out) {
    if (depth >= kMaxExpressionDepth) return simdjson::DEPTH_ERROR;
    if (*begin == '{') {
      ondemand::object object;
      SIMDJSON_TRY(value.get_object().get(object));
      SIMDJSON_TRY(each_member(object, depth + 1, [](const JsonMember&) {}));
    } else {
      ondemand::array array;
      SIMDJSON_TRY(value.get_array().get(array));
      for (auto element : array) {
        SIMDJSON_TRY(element.error());
        ondemand::value item = element.value_unsafe();
        SIMDJSON_TRY(read(item, depth + 1, out));
      }
    }
    if (depth > 0) return simdjson::SUCCESS;
    const char* end = nullptr;
    SIMDJSON_TRY(document_.current_location().get(end));
    size_t size = end - begin;
    if (std::any_of(begin, end, [](unsigned char byte) { return byte <= ' '; })) {
      char* const compact = arena_.text(size);
      SIMDJSON_TRY(simdjson::minify(begin, size, compact, size));
      arena_.shrink_to(compact + size);
      begin = compact;
    }
    out = Field(begin, size, Tag::literal);
    return simdjson::SUCCESS;
  }

  const char* end_;
  ondemand::document& document_;
  Arena& arena_;
  bool has_escapes_;
};

error_code parse(ondemand::parser& parser, std::string_view text, ArenaList<JsonMember>& members,
                 Arena& arena) {
  // Growing a byte at a time would allocate again for every longer record.
  if (text.size() > parser.capacity())
    SIMDJSON_TRY(parser.allocate(std::max(text.size() + text.size() / 4, 4 * kKiB)));
  ondemand::document document;
  SIMDJSON_TRY(parser.iterate(text.data(), text.size(), text.size() + kPadding).get(document));
  ondemand::object object;
  SIMDJSON_TRY(document.get_object().get(object));
  SIMDJSON_TRY(ObjectParser(text, document, arena).each_member(object, 0, [&](const JsonMember& member) {
    members.push_back(member);
  }));
  return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? simdjson::SUCCESS
                                                                        : simdjson::TRAILING_CONTENT;
}

}  // namespace

const char* parse_json_object(std::string_view padded, ArenaList<JsonMember>& members, Arena& arena) {
  const size_t before = members.size();
  if (settings().simd && padded.ends_with('}') && FlatParser(padded).parse(members)) return nullptr;
  members.truncate(before);
  thread_local ondemand::parser parser;
  const error_code error = parse(parser, padded, members, arena);
  if (parser.capacity() > kMiB) parser = ondemand::parser();
  switch (error) {
    case simdjson::SUCCESS: return nullptr;
    case simdjson::MEMALLOC: throw std::bad_alloc();
    case simdjson::UTF8_ERROR: return kJsonNotUtf8;
    case simdjson::INCORRECT_TYPE: return "a line that is no JSON object";
    case simdjson::DEPTH_ERROR: return "JSON nested over 1,000 deep";
    case simdjson::UNCLOSED_STRING: return "a JSON string that never closes";
    case simdjson::UNESCAPED_CHARS: return "a control character in a JSON string";
    case simdjson::STRING_ERROR: return "a wrong escape in a JSON string";
    case simdjson::NUMBER_ERROR: return "a value that is not JSON";
    case simdjson::TRAILING_CONTENT: return "text after a JSON object";
    default: return "malformed JSON";
  }
}

}  // namespace wring
