// upper() and lower().
#include <array>

#include "data/character.h"
#include "expr/makers.h"
#include "expr/text_kernels.h"

namespace wring {
namespace {

constexpr char32_t kSharpS = 0xDF;
constexpr char32_t kCapitalSigma = 0x3A3;
constexpr char32_t kFinalSigma = 0x3C2;

bool is_cased(char32_t code) {
  return category_of(code) >= UTF8PROC_CATEGORY_LU && category_of(code) <= UTF8PROC_CATEGORY_LT;
}

class CaseMap {
 public:
  explicit CaseMap(bool upper) : upper_(upper) {
    for (char32_t code = 0x80; code < pairs_.size(); ++code) {
      char bytes[4];
      if (write(code, bytes) == bytes + 2 && (upper || code != kCapitalSigma))
        pairs_[code] = load<uint16_t>(bytes);
    }
  }

  // `text` is valid, and its ASCII letters are done. The result is at most half as long again.
  char* convert(std::string_view text, char* out) const {
    for (size_t at = 0; at < text.size();) {
      const auto lead = static_cast<uint8_t>(text[at]);
      if (lead < 0x80) {
        const auto word = load<uint64_t>(text.data() + at);
        const size_t run = std::min<size_t>(std::countr_zero(word & every_byte(0x80)) / 8, text.size() - at);
        store(out, word);
        out += run;
        at += run;
      } else if (const uint16_t pair = lead < 0xE0 ? pairs_[(lead & 0x1F) << 6 | (text[at + 1] & 0x3F)] : 0) {
        out = store(out, pair);
        at += 2;
      } else {
        const auto [code, size] = first_rune(text.substr(at));
        out = write(code == kCapitalSigma && ends_word(text, at) ? kFinalSigma : code, out);
        at += size;
      }
    }
    return out;
  }

 private:
  static bool ends_word(std::string_view text, size_t sigma) {
    if (sigma == 0 || (sigma + 2 < text.size() && is_cased(first_rune(text.substr(sigma + 2)).code)))
      return false;
    size_t before = sigma - 1;
    while (is_continuation(text[before])) --before;
    return is_cased(first_rune(text.substr(before)).code);
  }

  char* write(char32_t code, char* out) const {
    if (upper_ && code == kSharpS) return store(out, std::array{'S', 'S'});
    const auto given = static_cast<int32_t>(code);
    return out + utf8proc_encode_char(upper_ ? utf8proc_toupper(given) : utf8proc_tolower(given),
                                      reinterpret_cast<uint8_t*>(out));
  }

  bool upper_;
  std::array<uint16_t, 0x800> pairs_ = {};  // For the two-byte characters that map to two bytes.
};

ExprPtr make_case_change(const Call& call, bool upper) {
  return call.text(
      [value = call[0], upper, map = CaseMap(upper)](const Batch& batch, Arena& arena, Field* out) {
        const Field* fields = value.expr->fields(batch, arena);
        size_t total = 0;
        for (size_t i = 0; i < batch.size; ++i) total += fields[i].size;
        auto* others = arena.array<uint32_t>(batch.size);
        const size_t count =
            flip_ascii_case(fields, batch.size, upper ? 'a' : 'A', arena.text(total), out, others);
        for (const uint32_t row : std::span(others, count)) {
          if (!is_utf8(fields[row].view())) throw_not_utf8(fields[row], row, value.info);
          char* begin = arena.text(out[row].size + out[row].size / 2);
          char* end = map.convert(out[row].view(), begin);
          arena.shrink_to(end);
          out[row] = Field(std::string_view(begin, end));
        }
      });
}

}  // namespace

ExprPtr make_upper(const Call& call) { return make_case_change(call, true); }
ExprPtr make_lower(const Call& call) { return make_case_change(call, false); }

}  // namespace wring
