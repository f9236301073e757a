#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

#include "io/spill_file.h"

namespace wring {

// Where a sorter's runs are stored. Large spills deal each run to several files, by how far into the run the
// bytes are. A merge finishes those files one by one, and closing each frees its space and spares the system
// writing it out, at just the time when the output needs both.
class RunFiles {
 public:
  RunFiles() = default;
  ~RunFiles();

  // `progress`, from 0 to 1, says how much of their run is before the bytes. Returns their address.
  uint64_t append(std::string_view bytes, double progress);
  // Any bytes may be read only once.
  void take(uint64_t address, char* out, size_t size);
  // May be called beside take() and itself, but not beside append().
  void close_finished();
  void clear();

  // All that was ever appended.
  uint64_t size() const { return size_; }

 private:
  static constexpr size_t kStretches = 8;
  struct Part {
    std::unique_ptr<SpillFile> file = std::make_unique<SpillFile>();
    std::atomic<uint64_t> unread = 0;
    std::atomic<bool> is_used = false;
    std::jthread closer;  // Closing a large file takes long, and may wait for the disk.
  };

  bool deals();

  std::array<Part, kStretches + 1> parts_;  // The last takes what is not dealt.
  std::atomic<uint64_t> size_ = 0;
  std::once_flag asked_for_descriptors_;
  bool has_descriptors_ = false;
};

}  // namespace wring
