#include "io/meter.h"

#include <algorithm>

#include "base/counters.h"
#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"

namespace wring {
namespace {

class Meter final : public ByteSource, PlainFile {
 public:
  Meter(std::unique_ptr<ByteSource> source, std::atomic<uint64_t>& total, uint64_t limit, std::string name)
      : source_(std::move(source)),
        file_(source_->plain_file()),
        total_(total),
        limit_(limit),
        name_(std::move(name)) {
    // Only read() can stop at the very byte that passes the limit.
    if (file_ != nullptr && file_->size() > room()) file_ = nullptr;
  }

  size_t read(char* out, size_t capacity) override {
    const size_t size = source_->read(out, std::clamp<uint64_t>(room(), 1, capacity));
    count(size);
    return size;
  }
  bool ready() override { return source_->ready(); }
  bool never_waits() const override { return source_->never_waits(); }
  const PlainFile* plain_file() const override { return file_ == nullptr ? nullptr : this; }

 private:
  uint64_t size() const override { return file_->size(); }
  void read_at(uint64_t offset, char* out, size_t size) const override {
    file_->read_at(offset, out, size);
    count(size);
  }

  uint64_t room() const { return limit_ - std::min(limit_, total_.load()); }

  void count(uint64_t size) const {
    if (file_ != nullptr) {
      // Parts of a file may be read twice, but it never counts for more than its size.
      size = std::min(size, file_->size() - std::min(file_->size(), counted_.fetch_add(size)));
    }
    if (size > 0 && total_.fetch_add(size) + size > limit_) throw_past_max_input(name_);
  }

  std::unique_ptr<ByteSource> source_;
  const PlainFile* file_;
  std::atomic<uint64_t>& total_;
  uint64_t limit_;
  std::string name_;
  mutable std::atomic<uint64_t> counted_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> count_stored_bytes(std::unique_ptr<ByteSource> source) {
  return std::make_unique<Meter>(std::move(source), counters().stored_bytes_read, kUnlimited, "");
}

std::unique_ptr<ByteSource> count_input_bytes(std::unique_ptr<ByteSource> source, std::string name) {
  return std::make_unique<Meter>(std::move(source), counters().input_bytes, settings().max_input,
                                 std::move(name));
}

void throw_past_max_input(const std::string& name) {
  throw Error("{}: the input, decompressed, is larger than --max-input {}", printable(name),
              format_size(settings().max_input));
}

}  // namespace wring
