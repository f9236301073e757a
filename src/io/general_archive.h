#pragma once

#include <memory>
#include <string>

#include "io/archive.h"

namespace wring {

// Any zip, tar or 7z, through libarchive, with the checks for truncation and trailing bytes that it lacks.
std::unique_ptr<Archive> open_general_archive(std::shared_ptr<ByteSource> in, const Container& format,
                                              std::string name);

}  // namespace wring
