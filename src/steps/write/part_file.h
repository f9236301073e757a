// A task's share of a write. It is a run of frames, each two uint64_t sizes, then the key of the file that
// the frame belongs to, then a compressed block. It lives only as long as one run.
#pragma once

#include <functional>

#include "base/buffer.h"
#include "io/output.h"

namespace wring {

// Writes each block to `part` as a frame. Closing it leaves `part` open for other keys.
std::unique_ptr<ByteSink> make_part_sink(ByteSink& part, std::string_view key);

// Fills `block` with each frame's in turn, and calls `visit` with its key.
void read_part(const std::string& path, Buffer& block,
               const std::function<void(std::string_view key)>& visit);

}  // namespace wring
