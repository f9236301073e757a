#pragma once

#include <bzlib.h>

#include <array>
#include <new>

#include "base/buffer.h"

namespace wring {

// libbz2 allocates its tables anew for each stream, and visits them at random. This keeps them from one
// stream to the next, in huge pages where the budget allows.
class Bzip2Memory {
 public:
  // A stream to initialise. The one before must have been ended.
  bz_stream new_stream() {
    used_ = 0;
    bz_stream stream = {};
    stream.opaque = this;
    stream.bzalloc = [](void* self, int count, int size) {
      return static_cast<Bzip2Memory*>(self)->allocate(static_cast<size_t>(count) * size);
    };
    stream.bzfree = [](void* /*self*/, void* /*table*/) {};
    return stream;
  }

 private:
  void* allocate(size_t size) {
    if (used_ == tables_.size()) return nullptr;
    Buffer& table = tables_[used_++];
    try {
      if (table.capacity() < size) table = Buffer(size);
    } catch (const std::bad_alloc&) {
      return nullptr;  // Exceptions cannot pass through libbz2.
    }
    return table.data();
  }

  std::array<Buffer, 4> tables_;
  size_t used_ = 0;
};

}  // namespace wring
