#pragma once

#include <memory>

#include "base/budget.h"
#include "base/buffer.h"
#include "io/input.h"
#include "io/spill_file.h"

namespace wring {

// The rest of a stream, kept so that it can be read at any offset: in memory while the budget allows,
// and in a spill file from there on.
class StoredStream final : public PlainFile {
 public:
  explicit StoredStream(ByteSource& source);

  uint64_t size() const override { return held_.size() + spilled_.size(); }
  void read_at(uint64_t offset, char* out, size_t size) const override;

 private:
  Reservation reservation_;
  Buffer held_;
  SpillFile spilled_;
};

std::unique_ptr<ByteSource> replay(std::shared_ptr<const PlainFile> file);

}  // namespace wring
