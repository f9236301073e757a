#include "base/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/settings.h"

namespace wring {
namespace {

constexpr size_t kHugePage = 2 * kMiB;

bool is_mapped(size_t capacity) { return capacity + kPadding >= kHugePage; }

// A huge page is resident as a whole, which a small budget cannot afford.
bool wants_huge_pages() { return settings().memory >= settings().threads * (48 * kMiB); }

void* map(void* old, size_t old_bytes, size_t bytes) {
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer does not follow mremap.
  constexpr bool kRemaps = false;
#else
  constexpr bool kRemaps = true;
#endif
  void* memory = old != nullptr && kRemaps
                     ? mremap(old, old_bytes, bytes, MREMAP_MAYMOVE)
                     : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  if (wants_huge_pages()) madvise(memory, bytes, MADV_HUGEPAGE);
  if (old != nullptr && !kRemaps) {
    std::memcpy(memory, old, old_bytes);
    munmap(old, old_bytes);
  }
  return memory;
}

}  // namespace

Buffer::~Buffer() {
  if (is_mapped(capacity_)) {
    munmap(data_, capacity_ + kPadding);
  } else {
    std::free(data_);
  }
}

void Buffer::forget(size_t bytes) {
  if (is_mapped(capacity_)) madvise(data_, bytes / kHugePage * kHugePage, MADV_DONTNEED);
}

void Buffer::grow(size_t capacity) {
  capacity = std::max(capacity, capacity_ * 2);
  void* memory = nullptr;
  if (!is_mapped(capacity)) {
    memory = std::realloc(data_, capacity + kPadding);
    if (memory == nullptr) throw std::bad_alloc();
  } else {
    const size_t bytes = (capacity + kPadding + kHugePage - 1) / kHugePage * kHugePage;
    capacity = bytes - kPadding;
    memory = map(is_mapped(capacity_) ? data_ : nullptr, capacity_ + kPadding, bytes);
    if (data_ != nullptr && !is_mapped(capacity_)) {
      std::memcpy(memory, data_, capacity_);
      std::free(data_);
    }
  }
  data_ = static_cast<char*>(memory);
  capacity_ = capacity;
}

}  // namespace wring
