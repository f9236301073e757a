#include "base/message.h"
#include "data/digits.h"
#include "filters/utf8.h"
#include "format/encoder.h"
#include "format/transcoding.h"

namespace wring {
namespace {

constexpr size_t kLongestEscape = 6;

// The top bit is set in the first byte that is a control character, a quote, a backslash or not ASCII.
// Later bytes may be flagged wrongly.
uint64_t special_bytes(uint64_t word) {
  // Flipping bit 1 moves the quote next to the control characters, so that one subtraction finds both.
  const uint64_t control_or_quote = (word ^ every_byte(2)) - every_byte(0x21);
  const uint64_t backslash = (word ^ every_byte('\\')) - every_byte(1);
  return (control_or_quote | backslash | word) & every_byte(0x80);
}

// Copies a padded field in whole words. False if it has a special byte, in which case the copy is useless.
bool copy_plain(char* to, const Field& field) {
  uint64_t special = 0;
  size_t at = 0;
  for (; at + 8 < field.size; at += 8) {
    const auto word = load<uint64_t>(field.data + at);
    store(to + at, word);
    special |= special_bytes(word);
  }
  const auto word = load<uint64_t>(field.data + at);
  store(to + at, word);
  return (special | low_bytes(special_bytes(word), field.size - at)) == 0;
}

char* copy_escaped(char* to, std::string_view text) {
  constexpr std::string_view kNamed = "\"\\\n\r\t\b\f";
  constexpr std::string_view kNames = "\"\\nrtbf";
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\') {
      *to++ = byte;
    } else if (const size_t named = kNamed.find(byte); named != std::string_view::npos) {
      to = store(store(to, '\\'), kNames[named]);
    } else {
      to = fmt::format_to(to, "\\u{:04x}", static_cast<int>(byte));
    }
  }
  return to;
}

// Each record is `before`, an object and `after`.
class ObjectEncoder : public Encoder {
 public:
  ObjectEncoder(const Schema& schema, const std::string& before, std::string_view after) : schema_(schema) {
    for (const ColumnInfo& column : schema.columns) {
      if (!is_utf8(column.name)) {
        throw Error(
            "the column name {} is not UTF-8, which JSON needs; read the input with its encoding=, or scrub "
            "it",
            show(column.name));
      }
      std::string name(column.name.size() * kLongestEscape, '\0');
      name.resize(copy_escaped(name.data(), column.name) - name.data());
      add_literal(fmt::format("{}\"{}\":", literals_.empty() ? before + "{" : ",", name));
    }
    add_literal(std::string("}").append(after));
  }

  void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) override {
    const Field* const* columns = all_fields(batch, '.', arena);
    const size_t width = schema_.size();
    size_t most = batch.size * (literal_bytes_ + width * 4);
    for (size_t i = 0; i < width; ++i) {
      for (size_t row = 0; row < batch.size; ++row) most += columns[i][row].size;
    }
    most += out.size();
    out.reserve(most);

    char* to = out.end();
    const std::string_view* literals = literals_.data();
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t i = 0; i < width; ++i) {
        to = copy_padded(to, literals[i].data(), literals[i].size());
        const Field field = columns[i][row];
        if (field.missing()) {
          to = copy_padded(to, null_.data(), null_.size());
        } else if (field.tag != Tag::text) {
          to = copy_padded(to, field.data, field.size);
        } else if (copy_plain(store(to, '"'), field)) {
          to = store(to + 1 + field.size, '"');
        } else {
          if (!is_utf8(field.view())) throw_unencodable(row, schema_[i].name, field.view(), "JSON");
          out.commit(to + 1);
          out.reserve(most + field.size * (kLongestEscape - 1));
          to = copy_escaped(out.end(), field.view());
          most += (to - out.end()) - field.size;
          *to++ = '"';
        }
      }
      to = copy_padded(to, literals[width].data(), literals[width].size());
      if (ends != nullptr) ends[row] = to - out.data();
    }
    out.commit(to);
  }
  bool can_fail() const override { return true; }

 private:
  void add_literal(const std::string& text) {
    literals_.push_back(padded_.copy(text));
    literal_bytes_ += text.size();
  }

  const Schema& schema_;
  Arena padded_;
  std::string_view null_ = padded_.copy("null");
  std::vector<std::string_view> literals_;  // What precedes each value, and what follows the last.
  size_t literal_bytes_ = 0;
};

class ArrayEncoder : public ObjectEncoder {
 public:
  ArrayEncoder(const Schema& schema, std::string_view line_end)
      : ObjectEncoder(schema, std::string(",").append(line_end), ""), line_end_(line_end) {}

  std::string header() override { return "["; }
  std::string footer() override { return fmt::format("{0}]{0}", line_end_); }
  std::string separator() override { return ","; }

 private:
  std::string_view line_end_;
};

}  // namespace

std::unique_ptr<Encoder> make_jsonl_encoder(const Schema& schema, const EncoderOptions& options) {
  return std::make_unique<ObjectEncoder>(schema, "", options.line_end());
}

std::unique_ptr<Encoder> make_json_encoder(const Schema& schema, const EncoderOptions& options) {
  return std::make_unique<ArrayEncoder>(schema, options.line_end());
}

}  // namespace wring
