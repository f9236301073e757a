#pragma once

#include <string_view>

#include "base/buffer.h"

namespace wring {

// Turns one stream of bytes into another. The result never depends on where the blocks are cut.
class BlockFilter {
 public:
  virtual ~BlockFilter() = default;

  // Appends to `out`. kPadding bytes after the block must be readable.
  virtual void feed(std::string_view padded, Buffer& out) = 0;
  // The stream has ended: appends what was held back.
  virtual void finish(Buffer& out) = 0;
  // Appends the next piece of an output too large for one call, if there is one. Call it until it returns
  // false, after every feed() and after finish().
  virtual bool resume(Buffer& /*out*/) { return false; }
  // Once true, more input would change nothing.
  virtual bool satisfied() const { return false; }
};

}  // namespace wring
