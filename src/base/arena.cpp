#include "base/arena.h"

#include <algorithm>

namespace wring {

char* Arena::next_chunk(size_t bytes) {
  constexpr size_t kSmallestChunk = 16 << 10;
  if (used_chunks_ > 0) full_bytes_ += chunks_[used_chunks_ - 1].capacity();
  if (used_chunks_ == chunks_.size()) chunks_.emplace_back();
  Buffer& chunk = chunks_[used_chunks_++];
  if (chunk.capacity() <= bytes) {
    const size_t usual = std::min(std::max(full_bytes_, kSmallestChunk), largest_chunk_) - kPadding;
    chunk = Buffer(std::max(usual, bytes + bytes / 8 + 1));
  }
  limit_ = chunk.data() + chunk.capacity();
  return chunk.data();
}

void Arena::rewind(size_t used_chunks, char* next) {
  next_ = next;
  if (used_chunks == used_chunks_) return;
  for (; used_chunks_ > used_chunks; --used_chunks_) {
    if (used_chunks_ > 1) full_bytes_ -= chunks_[used_chunks_ - 2].capacity();
  }
  limit_ = used_chunks == 0 ? nullptr : chunks_[used_chunks - 1].data() + chunks_[used_chunks - 1].capacity();
}

}  // namespace wring
