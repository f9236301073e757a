#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "io/input.h"

namespace wring {

// Starts the download. Once `interrupted` is set, which must outlive the source, it ends with Cancelled.
std::unique_ptr<ByteSource> download(const std::string& url, const std::atomic<bool>& interrupted);

// For messages and outputs.
std::string without_password(const std::string& url);

}  // namespace wring
