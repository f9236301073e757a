// The text functions that measure, cut and join.
#include <xxhash.h>

#include <array>

#include "data/character.h"
#include "expr/makers.h"
#include "expr/text_kernels.h"

namespace wring {
namespace {

using Range = WholeArgument::Range;

size_t length_of(std::string_view text, bool ascii) { return ascii ? text.size() : count_characters(text); }

// The size of the first `count` characters.
size_t size_of_first(std::string_view text, size_t count, bool ascii) {
  if (ascii || count >= text.size()) return std::min(count, text.size());
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count)
    size += std::max(std::countl_one(static_cast<uint8_t>(text[size])), 1);
  return size;
}

template <class Predicate>
std::string_view trimmed(std::string_view text, const Predicate& unwanted) {
  while (!text.empty()) {
    const std::string_view first = text.substr(0, size_of_first(text, 1, false));
    if (!unwanted(first)) break;
    text.remove_prefix(first.size());
  }
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (is_continuation(text[last])) --last;
    if (!unwanted(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return text;
}

bool is_space(std::string_view character) {
  return is_white_space(character.size() == 1 ? character[0] : first_rune(character).code);
}

// Repeats `fill`, which is not empty, over `size` bytes.
char* repeat(char* out, std::string_view fill, size_t size) {
  if (fill.size() == 1) return std::fill_n(out, size, fill[0]);
  for (size_t done = 0; done < size; done += fill.size())
    copy_padded(out + done, fill.data(), std::min(fill.size(), size - done));
  return out + size;
}

ExprPtr make_pad(const Call& call, bool left) {
  static constexpr char kSpace[1 + kPadding] = " ";
  const auto filler = call.size() > 2 ? std::optional(call[2]) : std::nullopt;
  return call.text([=, value = call[0], width = call.whole(1, Range::from_zero),
                    name = ast::describe(call.tree)](const Batch& batch, Arena& arena, Field* out) {
    const Field space(kSpace, 1);
    const Texts texts = value.texts(batch, arena);
    const Values<int64_t> widths = width.values(batch, arena);
    const Texts fills = filler ? filler->texts(batch, arena) : Texts{{&space, 0}, true};
    TextRoom room(arena, name);
    for (size_t i = 0; i < batch.size; ++i) {
      const std::string_view text = widths[i] == WholeArgument::kMissing ? Field().view() : texts[i].view();
      const std::string_view fill = fills[i].view();
      const size_t length = length_of(text, texts.ascii);
      out[i] = Field(text);
      if (text.empty() || fill.empty() || static_cast<int64_t>(length) >= widths[i]) continue;
      size_t added = widths[i] - length;
      room.check(added, i);
      if (!fills.ascii) {
        const size_t fill_length = count_characters(fill);
        added = added / fill_length * fill.size() + size_of_first(fill, added % fill_length, false);
      }
      char* begin = room.take(text.size() + added, i);
      char* end = copy_padded(left ? repeat(begin, fill, added) : begin, text.data(), text.size());
      out[i] = Field(std::string_view(begin, left ? end : repeat(end, fill, added)));
    }
  });
}

// Eight hex digits, worked out side by side.
char* write_hex(char* out, uint32_t value) {
  uint64_t digits = (value | uint64_t{value} << 16) & 0x0000FFFF0000FFFFU;
  digits = (digits | digits << 8) & 0x00FF00FF00FF00FFU;
  digits = (digits | digits << 4) & every_byte(0x0F);
  const uint64_t letters = (digits + every_byte(6)) >> 4 & every_byte(1);
  return store(out, __builtin_bswap64(digits + every_byte('0') + letters * ('a' - '9' - 1)));
}

}  // namespace

ExprPtr make_text(const Call& call) {
  return make_node(call.traits(Type::text), [value = call[0]](const Batch& batch, Arena& arena, Field* out) {
    const Values<Field> fields = value.fields(batch, arena);
    for (size_t i = 0; i < batch.size; ++i) out[i] = Field(fields[i].view());
  });
}

ExprPtr make_length(const Call& call) {
  return call.number([value = call[0]](const Batch& batch, Arena& arena, Number* out) {
    const Texts texts = value.texts(batch, arena);
    for (size_t i = 0; i < batch.size; ++i)
      out[i] = Number::integer(static_cast<int64_t>(length_of(texts[i].view(), texts.ascii)));
  });
}

ExprPtr make_trim(const Call& call) {
  return call.text([arguments = call.arguments](const Batch& batch, Arena& arena, Field* out) {
    const Texts texts = arguments[0].texts(batch, arena);
    if (arguments.size() == 1) {
      for (size_t i = 0; i < batch.size; ++i) out[i] = Field(trimmed(texts[i].view(), is_space));
      return;
    }
    const Texts sets = arguments[1].texts(batch, arena);
    for (size_t i = 0; i < batch.size; ++i) {
      const auto in_set = [&](std::string_view character) {
        return sets[i].view().find(character) != std::string_view::npos;
      };
      out[i] = Field(trimmed(texts[i].view(), in_set));
    }
  });
}

ExprPtr make_substr(const Call& call) {
  return call.text(
      [value = call[0], start = call.whole(1, Range::position),
       length = call.whole(2, Range::from_zero, INT32_MAX)](const Batch& batch, Arena& arena, Field* out) {
        const Texts texts = value.texts(batch, arena);
        const Values<int64_t> starts = start.values(batch, arena);
        const Values<int64_t> lengths = length.values(batch, arena);
        for (size_t i = 0; i < batch.size; ++i) {
          out[i] = Field();
          if (starts[i] == WholeArgument::kMissing || lengths[i] == WholeArgument::kMissing) continue;
          std::string_view text = texts[i].view();
          const int64_t skipped =
              starts[i] + (starts[i] > 0 ? -1 : static_cast<int64_t>(length_of(text, texts.ascii)));
          const int64_t taken = lengths[i] + std::min<int64_t>(skipped, 0);
          text.remove_prefix(size_of_first(text, std::max<int64_t>(skipped, 0), texts.ascii));
          out[i] = {text.data(), size_of_first(text, std::max<int64_t>(taken, 0), texts.ascii)};
        }
      });
}

ExprPtr make_concat(const Call& call) {
  return call.text([arguments = call.arguments, name = ast::describe(call.tree)](const Batch& batch,
                                                                                 Arena& arena, Field* out) {
    const std::span<Values<Field>> parts(arena.array<Values<Field>>(arguments.size()), arguments.size());
    for (size_t k = 0; k < parts.size(); ++k) parts[k] = arguments[k].texts(batch, arena);
    TextRoom room(arena, name);
    for (size_t i = 0; i < batch.size; ++i) {
      size_t size = 0;
      for (const Values<Field>& part : parts) size += part[i].size;
      char* next = room.take(size, i);
      out[i] = {next, size};
      for (const Values<Field>& part : parts) next = copy_padded(next, part[i].data, part[i].size);
    }
  });
}

ExprPtr make_lpad(const Call& call) { return make_pad(call, true); }
ExprPtr make_rpad(const Call& call) { return make_pad(call, false); }

ExprPtr make_hash(const Call& call) {
  return make_node(call.traits(Type::text), [value = call[0]](const Batch& batch, Arena& arena, Field* out) {
    constexpr size_t kDigits = 32;
    const Values<Field> fields = value.fields(batch, arena);
    char* next = arena.array<char>(batch.size * kDigits);
    for (size_t i = 0; i < batch.size; ++i) {
      const XXH128_hash_t hash = XXH3_128bits(fields[i].data, fields[i].size);
      out[i] = {next, fields[i].missing() ? 0 : kDigits};
      for (const uint64_t half : {hash.high64, hash.low64})
        next = write_hex(write_hex(next, half >> 32), static_cast<uint32_t>(half));
    }
  });
}

}  // namespace wring
