#include <cctype>

#include "format/encoder.h"

namespace wring {
namespace {

constexpr std::string_view kLineBreak = "<br>";

bool is_inside_word(std::string_view text, size_t at) {
  const auto is_word = [&](size_t i) {
    return i < text.size() && std::isalnum(static_cast<uint8_t>(text[i])) != 0;
  };
  return is_word(at - 1) && is_word(at + 1);
}

// A value stays text: it can neither end its cell nor become markup, a link or HTML.
char* copy_as_cell(char* to, std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
      case '\r':
        if (text.substr(at).starts_with("\r\n")) continue;
        [[fallthrough]];
      case '\n': to += kLineBreak.copy(to, kLineBreak.size()); continue;
      case '_':
        if (is_inside_word(text, at)) break;
        [[fallthrough]];
      case '\\':
      case '|':
      case '*':
      case '`':
      case '~':
      case '[':
      case '<':
      case '&': *to++ = '\\'; break;
      default: break;
    }
    *to++ = text[at];
  }
  return to;
}

class MarkdownEncoder : public Encoder {
 public:
  MarkdownEncoder(const Schema& schema, const EncoderOptions& options)
      : schema_(schema), line_end_(options.line_end()), header_(options.header) {}

  void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) override {
    const Field* const* columns = all_fields(batch, schema_.decimal_mark, arena);
    for (size_t row = 0; row < batch.size; ++row) {
      out.push_back('|');
      for (size_t i = 0; i < schema_.size(); ++i) {
        const std::string_view value = columns[i][row].view();
        char* to = store(out.prepare(value.size() * kLineBreak.size() + 3), ' ');
        out.commit(store(store(copy_as_cell(to, value), ' '), '|'));
      }
      out.append(line_end_);
      if (ends != nullptr) ends[row] = out.size();
    }
  }

  std::string header() override {
    if (!header_) return {};
    std::string text = encode_names(*this, schema_) + "|";
    for (size_t i = 0; i < schema_.size(); ++i) text += " --- |";
    return text.append(line_end_);
  }

 private:
  const Schema& schema_;
  std::string_view line_end_;
  bool header_;
};

}  // namespace

std::unique_ptr<Encoder> make_markdown_encoder(const Schema& schema, const EncoderOptions& options) {
  return std::make_unique<MarkdownEncoder>(schema, options);
}

}  // namespace wring
