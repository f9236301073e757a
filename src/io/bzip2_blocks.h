#pragma once

#include <memory>

#include "io/lookahead.h"

namespace wring {

// Rewrites bzip2 data so that each block is a stream of its own, and can be decoded in parallel with the
// others. Whatever it does not understand goes through, for the decoder to judge.
std::unique_ptr<ByteSource> split_bzip2_blocks(std::unique_ptr<Lookahead> in);

}  // namespace wring
