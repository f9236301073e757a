#pragma once

#include "io/compressor.h"

namespace wring {

std::unique_ptr<Compressor> make_xz_compressor(std::optional<int> level);

}  // namespace wring
