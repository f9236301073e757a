#pragma once

#include <memory>
#include <string>

#include "io/archive.h"

namespace wring {

// The ordinary zip file, whose members are stored or deflated, read at three times libarchive's speed.
// Null for anything else, damage to the directory included. `in` must have a plain file.
std::unique_ptr<Archive> open_ordinary_zip(const std::shared_ptr<ByteSource>& in, const std::string& name);

}  // namespace wring
