#pragma once

#include <cstdint>

#include "base/buffer.h"

namespace wring {

// Some neighbouring records of one morsel, encoded.
struct Piece {
  uint64_t sequence = 0;
  bool last = false;    // Of its morsel.
  bool faulty = false;  // The run fails after these records, so nothing later may be written.
  size_t records = 0;
  Buffer bytes;
  // Only when splitting: a size_t per record, where it ends in `bytes`.
  Buffer ends;
  // Only when splitting by value: per record and column in the path, a uint32_t size and that many bytes.
  Buffer keys;
};

}  // namespace wring
