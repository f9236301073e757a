#include "io/lookahead.h"

#include <algorithm>

namespace wring {

bool Lookahead::fill(size_t most) {
  if (ended_) return false;
  if (start_ > 0) {
    buffer_.commit(std::copy(buffer_.data() + start_, buffer_.end(), buffer_.data()));
    start_ = 0;
  }
  const size_t size = source_->read(buffer_.prepare(most), most);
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
  if (buffered().empty()) return ended_ ? 0 : source_->read(out, capacity);
  const size_t size = buffered().copy(out, capacity);
  consume(size);
  return size;
}

}  // namespace wring
