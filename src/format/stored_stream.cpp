#include "format/stored_stream.h"

#include <algorithm>

#include "base/settings.h"

namespace wring {
namespace {

class Replay final : public ByteSource {
 public:
  explicit Replay(std::shared_ptr<const PlainFile> file) : file_(std::move(file)) {}

  size_t read(char* out, size_t capacity) override {
    const size_t size = std::min<uint64_t>(capacity, file_->size() - offset_);
    file_->read_at(offset_, out, size);
    offset_ += size;
    return size;
  }
  bool never_waits() const override { return true; }
  const PlainFile* plain_file() const override { return file_.get(); }

 private:
  std::shared_ptr<const PlainFile> file_;
  uint64_t offset_ = 0;
};

}  // namespace

StoredStream::StoredStream(ByteSource& source) {
  constexpr size_t kChunk = 128 * kKiB;
  Buffer chunk(kChunk);
  while (const size_t size = source.read(chunk.data(), kChunk)) {
    // Half is left for the decoders and records that the same part of the budget pays for.
    const bool fits = spilled_.size() == 0 && held_.size() + size <= Reservation::limit() / 2 &&
                      reservation_.try_grow(size);
    if (fits) {
      held_.append({chunk.data(), size});
    } else {
      spilled_.append({chunk.data(), size});
    }
  }
}

void StoredStream::read_at(uint64_t offset, char* out, size_t size) const {
  const size_t from_memory = offset < held_.size() ? held_.view().copy(out, size, offset) : 0;
  if (from_memory < size)
    spilled_.read_at(offset + from_memory - held_.size(), out + from_memory, size - from_memory);
}

std::unique_ptr<ByteSource> replay(std::shared_ptr<const PlainFile> file) {
  return std::make_unique<Replay>(std::move(file));
}

}  // namespace wring
