#pragma once

#include <exception>
#include <memory>
#include <string_view>

#include "base/buffer.h"
#include "io/input.h"

namespace wring {

// A source whose next bytes can be looked at. Once they are used up, read() goes straight to the source.
class Lookahead final : public ByteSource {
 public:
  explicit Lookahead(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  // Valid until the next fill().
  std::string_view buffered() const { return buffer_.view().substr(start_); }
  void consume(size_t size) { start_ += size; }

  // Buffers at least one byte more, and at most `most`. False at the end. An Error is thrown again by
  // every later call, so one that is met while looking ahead can be left for its turn.
  bool fill(size_t most = size_t{128} * 1024);
  // Whether fill() would return without waiting.
  bool can_fill() { return ended_ || source_->ready(); }
  // The next `size` bytes, or fewer at the end.
  std::string_view peek(size_t size);

  size_t read(char* out, size_t capacity) override;
  bool ready() override { return !buffered().empty() || can_fill(); }
  bool never_waits() const override { return source_->never_waits(); }
  const PlainFile* plain_file() const override { return source_->plain_file(); }

 private:
  std::unique_ptr<ByteSource> source_;
  Buffer buffer_;
  size_t start_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace wring
