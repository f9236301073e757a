#pragma once

#include "io/compressor.h"

namespace wring {

std::unique_ptr<Compressor> make_zstd_compressor(std::optional<int> level);

}  // namespace wring
