// The text functions that look for a literal part.
#include "expr/makers.h"
#include "expr/text_builder.h"
#include "expr/text_kernels.h"

namespace wring {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

ExprPtr make_end_test(const Call& call, bool at_start) {
  return call.test([value = call[0], part = call[1], at_start](const Batch& batch, Arena& arena,
                                                               uint8_t* out) {
    const Texts texts = value.texts(batch, arena);
    const Texts parts = part.texts(batch, arena);
    Prefix wanted(parts[0]);
    for (size_t i = 0, count = batch.size; i < count; ++i) {
      if (parts.mask != 0) wanted = Prefix(parts[i]);
      const bool fits = texts[i].size >= wanted.size();
      out[i] = wanted.is_at(texts[i].data + (at_start || !fits ? 0 : texts[i].size - wanted.size()), fits);
    }
  });
}

Field piece(std::string_view text, std::string_view separator, int64_t position, TextFinder find) {
  if (separator.empty()) return position == 1 || position == -1 ? Field(text) : Field();
  if (position < 0) {
    position += 2;
    std::string_view rest = text;
    for (size_t at = 0; (at = find(rest, separator)) != kNotFound; ++position)
      rest.remove_prefix(at + separator.size());
  }
  for (; position >= 1; --position) {
    const size_t at = find(text, separator);
    if (position == 1) return Field(text.substr(0, at));
    if (at == kNotFound) break;
    text.remove_prefix(at + separator.size());
  }
  return {};
}

}  // namespace

ExprPtr make_contains(const Call& call) {
  return call.test([value = call[0], part = call[1]](const Batch& batch, Arena& arena, uint8_t* out) {
    const Texts texts = value.texts(batch, arena);
    const Texts parts = part.texts(batch, arena);
    const TextFinder find = text_finder();
    for (size_t i = 0; i < batch.size; ++i)
      out[i] = parts[i].missing() || find(texts[i].view(), parts[i].view()) != kNotFound;
  });
}

ExprPtr make_starts_with(const Call& call) { return make_end_test(call, true); }
ExprPtr make_ends_with(const Call& call) { return make_end_test(call, false); }

ExprPtr make_split_part(const Call& call) {
  return call.text(
      [value = call[0], separator = call[1], position = call.whole(2, WholeArgument::Range::position)](
          const Batch& batch, Arena& arena, Field* out) {
        const Texts texts = value.texts(batch, arena);
        const Texts separators = separator.texts(batch, arena);
        const Values<int64_t> positions = position.values(batch, arena);
        const TextFinder find = text_finder();
        for (size_t i = 0; i < batch.size; ++i)
          out[i] = piece(texts[i].view(), separators[i].view(), positions[i], find);
      });
}

ExprPtr make_replace(const Call& call) {
  return call.text([arguments = call.arguments, name = ast::describe(call.tree)](const Batch& batch,
                                                                                 Arena& arena, Field* out) {
    const Texts texts = arguments[0].texts(batch, arena);
    const Texts olds = arguments[1].texts(batch, arena);
    const Texts news = arguments[2].texts(batch, arena);
    const TextFinder find = text_finder();
    TextBuilder result(arena, name);
    for (size_t i = 0; i < batch.size; ++i) {
      std::string_view rest = texts[i].view();
      out[i] = Field(rest);
      size_t at = olds[i].missing() ? kNotFound : find(rest, olds[i].view());
      if (at == kNotFound) continue;
      for (result.start(i); at != kNotFound; at = find(rest, olds[i].view())) {
        result.add(rest.substr(0, at));
        result.add(news[i].view());
        rest.remove_prefix(at + olds[i].size);
      }
      result.add(rest);
      out[i] = result.finish();
    }
  });
}

}  // namespace wring
