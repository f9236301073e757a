#include "format/transcoding.h"

#include "base/message.h"
#include "filters/utf8.h"
#include "io/encoding.h"

namespace wring {
namespace {

class TranscodedEncoder : public Encoder {
 public:
  TranscodedEncoder(std::unique_ptr<Encoder> utf8, const Schema& schema, const std::string& encoding)
      : utf8_(std::move(utf8)), schema_(schema), encoding_(encoding), converter_(encoding) {}

  void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) override {
    auto* text_ends = arena.array<size_t>(batch.size);
    text_.clear();
    utf8_->encode(batch, text_, text_ends, arena);
    if (ends == nullptr && convert(text_.view(), out)) return;
    for (size_t row = 0, begin = 0; row < batch.size; begin = text_ends[row++]) {
      const std::string_view record = text_.view().substr(begin, text_ends[row] - begin);
      if (!convert(record, out)) blame(batch, row, record, arena);
      if (ends != nullptr) ends[row] = out.size();
    }
  }
  bool can_fail() const override { return true; }

  std::string header() override {
    std::string header = utf8_->header();
    // A byte-order mark belongs only in an encoding that has one, and only once.
    if (header.starts_with(kUtf8Mark) && (!converter_.preamble().empty() || !convert(kUtf8Mark, text_))) {
      header.erase(0, kUtf8Mark.size());
    }
    return std::string(converter_.preamble()) + converted(header);
  }
  std::string footer() override { return converted(utf8_->footer()); }
  std::string separator() override { return converted(utf8_->separator()); }

 private:
  bool convert(std::string_view text, Buffer& out) { return converter_.encode(text, out) == text.size(); }

  std::string converted(std::string_view text) {
    Buffer out;
    if (!convert(text, out)) {
      throw Error("the header {} cannot be written in {}; rename the column, or choose another encoding=",
                  show(text), encoding_);
    }
    return std::string(out.view());
  }

  [[noreturn]] void blame(const Batch& batch, size_t row, std::string_view record, Arena& arena) {
    Buffer discarded;
    for (size_t i = 0; i < schema_.size(); ++i) {
      const std::string_view value = batch.fields(i, arena)[row].view();
      if (!convert(value, discarded)) throw_unencodable(row, schema_[i].name, value, encoding_);
    }
    throw RowError(row, "{} cannot be written in {}; choose another encoding=", show(record), encoding_);
  }

  std::unique_ptr<Encoder> utf8_;
  const Schema& schema_;
  std::string encoding_;
  TextEncoder converter_;
  Buffer text_;
};

}  // namespace

std::unique_ptr<Encoder> transcoded(std::unique_ptr<Encoder> encoder, const Schema& schema,
                                    const std::string& encoding) {
  return std::make_unique<TranscodedEncoder>(std::move(encoder), schema, encoding);
}

void throw_unencodable(size_t row, std::string_view column, std::string_view value,
                       std::string_view encoding) {
  if (is_utf8(value)) {
    throw RowError(row, "column {}: {} has a character that {} lacks; choose another encoding=, or scrub it",
                   printable(column), show(value), encoding);
  }
  throw RowError(row,
                 "column {}: {} is not UTF-8, so it cannot be written as {}; read the input with its "
                 "encoding=, or scrub it",
                 printable(column), show(value), encoding);
}

}  // namespace wring
