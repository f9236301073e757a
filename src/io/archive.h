#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/container.h"

namespace wring {

// A series of members. As a source, it gives the current one's bytes.
class Archive : public ByteSource {
 public:
  // Moves to the next member that holds data. After the last, checks the rest of the input.
  std::optional<std::string> next_member();

 private:
  virtual std::optional<std::string> next_file() = 0;
};

// Seeks if `in` has a plain file. `name` is for messages.
std::unique_ptr<Archive> open_archive(const std::shared_ptr<ByteSource>& in, const Container& format,
                                      const std::string& name);

}  // namespace wring
