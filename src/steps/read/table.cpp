#include "steps/read/table.h"

#include <algorithm>

#include "filters/scrub.h"
#include "io/encoding.h"

namespace wring {
namespace {

class ScrubbedSource final : public ByteSource {
 public:
  ScrubbedSource(std::unique_ptr<ByteSource> source, const std::string& classes, uint64_t& count)
      : source_(std::move(source)), stream_({.drop = classes}), count_(count) {}

  size_t read(char* out, size_t capacity) override {
    while (taken_ == clean_.size() && !ended_) {
      clean_.clear();
      taken_ = 0;
      raw_.reserve(capacity);
      raw_.resize(source_->read(raw_.data(), capacity));
      ended_ = raw_.empty();
      ended_ ? stream_.finish(clean_) : stream_.feed(raw_.view(), clean_);
      count_ = stream_.count();
    }
    const size_t size = clean_.view().substr(taken_).copy(out, capacity);
    taken_ += size;
    return size;
  }

  bool never_waits() const override { return source_->never_waits(); }

 private:
  std::unique_ptr<ByteSource> source_;
  ScrubStream stream_;
  uint64_t& count_;
  Buffer raw_;
  Buffer clean_;
  size_t taken_ = 0;
  bool ended_ = false;
};

// EBCDIC's own line end decodes to U+0085, which nothing else takes for one.
class EbcdicLines final : public ByteSource {
 public:
  explicit EbcdicLines(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  size_t read(char* out, size_t capacity) override {
    const size_t size = source_->read(out, capacity);
    std::replace(out, out + size, '\x15', '\x25');
    return size;
  }
  bool ready() override { return source_->ready(); }
  bool never_waits() const override { return source_->never_waits(); }

 private:
  std::unique_ptr<ByteSource> source_;
};

}  // namespace

Table::Table(std::shared_ptr<Input> owner, Stream stream, const ReadRequest& request, const Schema* settled,
             bool surveys)
    : input(std::move(owner)),
      name(std::move(stream.name)),
      format(request.format != nullptr ? request.format : format_of_name(stream.inner_name)),
      bytes(std::make_unique<Lookahead>(std::move(stream.bytes))) {
  const bool is_binary = (format != nullptr ? *format : format_of_content(*bytes)).is_binary;
  if (!is_binary && request.transcodes && request.options.encoding) {
    std::unique_ptr<ByteSource> encoded = std::move(bytes);
    if (request.is_ebcdic) encoded = std::make_unique<EbcdicLines>(std::move(encoded));
    bytes = std::make_unique<Lookahead>(decode_text(std::move(encoded), *request.options.encoding, name));
  }
  if (!is_binary && request.scrub) {
    bytes = std::make_unique<Lookahead>(
        std::make_unique<ScrubbedSource>(std::move(bytes), *request.scrub, scrubbed));
  }
  if (format == nullptr) format = &format_of_content(*bytes, request.options.csv.skip.value_or(0));
  scanner = format->open({*bytes, name, request.options, settled, surveys});
  converted = std::move(scanner->heading.converted);
  if (!converted && stream.containers.empty() && !scanner->walks()) file = bytes->plain_file();
  begin = heading().bytes;
  if (file != nullptr) end = std::max(file->size(), begin);
}

}  // namespace wring
