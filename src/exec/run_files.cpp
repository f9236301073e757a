#include "exec/run_files.h"

#include <algorithm>

#include "base/settings.h"
#include "io/descriptor.h"

namespace wring {
namespace {

constexpr int kOffsetBits = 56;

std::atomic<size_t> dealing_descriptors = 0;

}  // namespace

RunFiles::~RunFiles() { dealing_descriptors -= has_descriptors_ ? kStretches : 0; }

bool RunFiles::deals() {
  if (size_ < settings().memory / 2) return false;
  std::call_once(asked_for_descriptors_, [this] {
    has_descriptors_ = (dealing_descriptors += kStretches) <= descriptor_limit() / 8;
    if (!has_descriptors_) dealing_descriptors -= kStretches;
  });
  return has_descriptors_;
}

uint64_t RunFiles::append(std::string_view bytes, double progress) {
  const size_t index =
      deals() ? std::min(static_cast<size_t>(progress * kStretches), kStretches - 1) : kStretches;
  Part& part = parts_[index];
  const uint64_t offset = part.file->append(bytes);
  part.unread += bytes.size();
  part.is_used = true;
  size_ += bytes.size();
  return uint64_t{index} << kOffsetBits | offset;
}

void RunFiles::take(uint64_t address, char* out, size_t size) {
  Part& part = parts_[address >> kOffsetBits];
  part.file->read_at(address & ((uint64_t{1} << kOffsetBits) - 1), out, size);
  part.unread -= size;
}

void RunFiles::close_finished() {
  constexpr uint64_t kWorthAThread = 64 * kMiB;
  for (Part& part : parts_) {
    if (!part.is_used || part.unread > 0 || !part.is_used.exchange(false)) continue;
    auto finished = std::exchange(part.file, std::make_unique<SpillFile>());
    if (finished->size() > kWorthAThread)
      part.closer = std::jthread([file = std::move(finished)]() mutable { file.reset(); });
  }
}

void RunFiles::clear() {
  for (Part& part : parts_) {
    part.file = std::make_unique<SpillFile>();
    part.unread = 0;
    part.is_used = false;
  }
}

}  // namespace wring
