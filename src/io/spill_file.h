#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace wring {

// Temporary storage under --tmp, counted against --max-tmp. It has no name, so nothing is left behind, and
// it is created by the first append. Thread-safe.
class SpillFile {
 public:
  SpillFile() = default;
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  // Whether --max-tmp allows `size` more bytes now.
  static bool has_room(size_t size);

  // Returns the offset of the bytes.
  uint64_t append(std::string_view bytes);
  void read_at(uint64_t offset, char* out, size_t size) const;
  // These bytes will not be read again: gives their disk space back, and stops counting them.
  void discard(uint64_t offset, size_t size);
  // All that was ever appended.
  uint64_t size() const { return size_; }

 private:
  std::mutex creation_;
  int descriptor_ = -1;
  std::atomic<uint64_t> size_ = 0;
  std::atomic<uint64_t> discarded_ = 0;
};

}  // namespace wring
