#include "io/spill_file.h"

#include "base/counters.h"
#include "base/error.h"
#include "base/settings.h"
#include "io/descriptor.h"

namespace wring {
namespace {

std::atomic<uint64_t> bytes_on_disk = 0;

const std::string& description() {
  static const std::string text = fmt::format("a temporary file in {} (see --tmp)", settings().tmp_dir);
  return text;
}

}  // namespace

SpillFile::~SpillFile() {
  bytes_on_disk -= size_ - discarded_;
  Descriptor(descriptor_).close();
}

bool SpillFile::has_room(size_t size) { return bytes_on_disk + size <= settings().max_tmp; }

uint64_t SpillFile::append(std::string_view bytes) {
  if (bytes.empty()) return size_;
  if (bytes_on_disk.fetch_add(bytes.size()) + bytes.size() > settings().max_tmp) {
    bytes_on_disk -= bytes.size();
    throw Error("memory is full, and temporary files would pass --max-tmp {}; raise --max-tmp or --memory",
                format_size(settings().max_tmp));
  }
  const uint64_t offset = size_.fetch_add(bytes.size());
  {
    const std::lock_guard lock(creation_);
    if (descriptor_ < 0) descriptor_ = open_scratch(settings().tmp_dir).release();
    if (descriptor_ < 0) throw_cannot("create", description());
  }
  write_all_at(descriptor_, offset, bytes, description());
  counters().spilled_bytes += bytes.size();
  return offset;
}

void SpillFile::read_at(uint64_t offset, char* out, size_t size) const {
  read_all_at(descriptor_, offset, out, size, description());
}

void SpillFile::discard(uint64_t offset, size_t size) {
  punch_hole(descriptor_, offset, size);
  discarded_ += size;
  bytes_on_disk -= size;
}

}  // namespace wring
