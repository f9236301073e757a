// The sorter's unit: a record with a memcmp-ordered key, and an entry that points at it.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/prefetch.h"

namespace wring {

// In memory and on disk alike: a header, the key, the payload. No key is a prefix of another.
class SortRecord {
 public:
  struct Header {
    uint32_t group_size;  // The key starts with this many bytes that its group shares.
    uint32_t key_size;
    uint32_t size;  // Of the whole record.
  };

  explicit SortRecord(const char* bytes) : bytes_(bytes) {}

  std::string_view bytes() const { return {bytes_, header().size}; }
  std::string_view group() const { return {bytes_ + sizeof(Header), header().group_size}; }
  std::string_view key() const { return {bytes_ + sizeof(Header), header().key_size}; }
  std::string_view after_group() const { return {group().end(), key().end()}; }
  std::string_view payload() const { return {key().end(), bytes().end()}; }

 private:
  Header header() const { return load<Header>(bytes_); }

  const char* bytes_;
};

struct SortEntry {
  static constexpr size_t kPrefixSize = 15;

  uint64_t
      prefix[2];  // Key bytes in their own order, then zeros. The last byte says whether the key goes on.
  const char* bytes;

  static SortEntry of(const char* record_bytes, size_t depth = 0) {
    std::string_view key = SortRecord(record_bytes).key();
    key.remove_prefix(depth);
    const auto [low, high] = first_bytes(key.data(), std::min(key.size(), kPrefixSize));
    return {{low, high | uint64_t{key.size() > kPrefixSize} << 56}, record_bytes};
  }

  bool goes_on() const { return prefix[1] >> 56 != 0; }
  SortRecord record() const { return SortRecord(bytes); }
  bool same_prefix(const SortEntry& other) const {
    return ((prefix[0] ^ other.prefix[0]) | (prefix[1] ^ other.prefix[1])) == 0;
  }
  unsigned __int128 prefix_value() const {
    return static_cast<unsigned __int128>(__builtin_bswap64(prefix[0])) << 64 | __builtin_bswap64(prefix[1]);
  }

  bool operator<(const SortEntry& other) const {
    // One branch: ties between short keys are common, and unpredictable.
    if ((static_cast<int>(same_prefix(other)) & static_cast<int>(goes_on())) != 0) [[unlikely]] {
      return record().key() < other.record().key();
    }
    return prefix_value() < other.prefix_value();
  }
  bool same_key(const SortEntry& other) const {
    return same_prefix(other) && (!goes_on() || record().key() == other.record().key());
  }
};

// Sorted records lie scattered, so a loop over entries asks for them ahead: first for a header, and then for
// the rest.
constexpr size_t kPrefetchDistance = 16;
inline void prefetch_ahead(std::span<const SortEntry> entries, size_t index) {
  if (index + kPrefetchDistance >= entries.size()) return;
  if (index + 2 * kPrefetchDistance < entries.size()) prefetch(entries[index + 2 * kPrefetchDistance].bytes);
  const std::string_view bytes = entries[index + kPrefetchDistance].record().bytes();
  prefetch(bytes.data() + bytes.size() / 3);
  prefetch(bytes.end() - bytes.size() / 4);
  prefetch(bytes.end() + 16);
}

// For those that no earlier call of prefetch_ahead() can have asked for.
inline void prefetch_first(std::span<const SortEntry> entries) {
  for (const SortEntry& entry : entries.first(std::min(entries.size(), 2 * kPrefetchDistance))) {
    prefetch(entry.bytes);
    prefetch(entry.bytes + 63);
  }
}

// Working space that sort_entries() needs for each entry.
constexpr size_t kSortScratchPerEntry = sizeof(SortEntry) + sizeof(uint16_t);

void sort_entries(std::span<SortEntry> entries, char* scratch);

}  // namespace wring
