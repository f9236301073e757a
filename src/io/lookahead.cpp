#include "io/lookahead.h"

#include <algorithm>

#include "base/error.h"
#include "base/settings.h"

namespace wring {

bool Lookahead::fill(size_t most) {
  if (failure_) std::rethrow_exception(failure_);
  if (ended_) return false;
  if (buffered().empty() && buffer_.capacity() > kMiB) {  // Gives back what a long look ahead took.
    buffer_ = Buffer();
    start_ = 0;
  }
  if (start_ >= buffered().size()) {
    buffer_.commit(std::copy(buffer_.data() + start_, buffer_.end(), buffer_.data()));
    start_ = 0;
  }
  size_t size = 0;
  try {
    size = source_->read(buffer_.prepare(most), most);
  } catch (const Error&) {
    failure_ = std::current_exception();
    throw;
  }
  buffer_.resize(buffer_.size() + size);
  ended_ = size == 0;
  return !ended_;
}

std::string_view Lookahead::peek(size_t size) {
  constexpr size_t kLeastRead = 4096;
  while (buffered().size() < size && fill(std::max(size - buffered().size(), kLeastRead))) {
  }
  return buffered().substr(0, size);
}

size_t Lookahead::read(char* out, size_t capacity) {
  if (buffered().empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return ended_ ? 0 : source_->read(out, capacity);
  }
  const size_t size = buffered().copy(out, capacity);
  consume(size);
  return size;
}

}  // namespace wring
