// A most-significant-digit radix sort on the entries' prefixes. Each level looks at the range of values in
// every byte position and builds its digit from as many varying bytes as fit, so constant text costs nothing
// and three decimal digits take one pass. Entries whose prefixes tie are re-keyed on the next bytes of their
// keys.
#include "exec/sort_entry.h"

#include <array>
#include <utility>
#include <vector>

namespace wring {
namespace {

constexpr size_t kInsertionLimit = 24;
constexpr size_t kMostBuckets =
    1536;                             // Each is filled on a page of its own, and the TLB holds about as many.
constexpr size_t kDeepestLevel = 64;  // Keys that split this badly go to a comparison sort.
constexpr size_t kDigitBytes = 4;

using PrefixBytes = uint8_t __attribute__((vector_size(sizeof(SortEntry::prefix))));

// The bucket is a mixed-radix number over up to four bytes; the last may be coarsened by a shift.
struct Digit {
  std::array<uint8_t, kDigitBytes> position{};
  std::array<uint32_t, kDigitBytes> weight{};
  uint32_t shift = 0;
  uint32_t base = 0;
  size_t buckets = 1;

  uint32_t raw(const uint8_t* bytes) const {
    return bytes[position[0]] * weight[0] + bytes[position[1]] * weight[1] + bytes[position[2]] * weight[2] +
           (bytes[position[3]] >> shift) * weight[3];
  }
  uint16_t of(const SortEntry& entry) const {
    return raw(reinterpret_cast<const uint8_t*>(entry.prefix)) - base;
  }
};

Digit choose_digit(std::span<const SortEntry> entries) {
  auto least = load<PrefixBytes>(entries[0].prefix);
  PrefixBytes most = least;
  for (const SortEntry& entry : entries) {
    const auto bytes = load<PrefixBytes>(entry.prefix);
    least = bytes < least ? bytes : least;
    most = bytes > most ? bytes : most;
  }
  const size_t limit = std::min(kMostBuckets, 2 * entries.size());
  Digit digit;
  size_t used = 0;
  for (uint8_t at = 0; at < SortEntry::kPrefixSize && used < kDigitBytes && digit.shift == 0; ++at) {
    if (least[at] == most[at]) continue;
    if (digit.buckets * 2 > limit) break;
    const auto range = [&] {
      return static_cast<uint32_t>((most[at] >> digit.shift) - (least[at] >> digit.shift) + 1);
    };
    while (digit.buckets * range() > limit) ++digit.shift;
    for (uint32_t& weight : digit.weight) weight *= range();
    const size_t slot = digit.shift == 0 ? used++ : kDigitBytes - 1;
    digit.position[slot] = at;
    digit.weight[slot] = 1;
    digit.buckets *= range();
  }
  digit.base = digit.raw(reinterpret_cast<const uint8_t*>(&least));
  return digit;
}

void insertion_sort(const SortEntry* from, size_t count, SortEntry* to) {
  for (size_t i = 0; i < count; ++i) {
    const SortEntry entry = from[i];
    size_t at = i;
    for (; at > 0 && entry < to[at - 1]; --at) to[at] = to[at - 1];
    to[at] = entry;
  }
}

class RadixSort {
 public:
  RadixSort(char* scratch, size_t count)
      : spare_(reinterpret_cast<SortEntry*>(scratch)), digits_(reinterpret_cast<uint16_t*>(spare_ + count)) {}

  // `depth` is where in their keys the entries' prefixes start. `spare` has room for as many entries.
  void sort(std::span<SortEntry> entries, size_t depth, size_t level, SortEntry* spare) {
    if (std::is_sorted(entries.begin(), entries.end())) return;
    if (level > kDeepestLevel) return std::sort(entries.begin(), entries.end());
    Digit digit = choose_digit(entries);
    if (digit.buckets > 1) return distribute(entries, digit, depth, level, spare);

    const SortEntry shared = entries[0];
    for (; digit.buckets == 1; digit = choose_digit(entries)) {
      if (!entries[0].goes_on()) break;
      depth += SortEntry::kPrefixSize;
      for (size_t i = 0; i < entries.size(); ++i) {
        if (i + 12 < entries.size()) prefetch(entries[i + 12].bytes + depth);
        entries[i] = SortEntry::of(entries[i].bytes, depth);
      }
    }
    if (digit.buckets > 1) distribute(entries, digit, depth, level, spare);
    for (SortEntry& entry : entries) entry = {{shared.prefix[0], shared.prefix[1]}, entry.bytes};
  }

  SortEntry* spare() const { return spare_; }

 private:
  void distribute(std::span<SortEntry> entries, const Digit& digit, size_t depth, size_t level,
                  SortEntry* spare) {
    std::vector<uint32_t> ends(digit.buckets);
    for (size_t i = 0; i < entries.size(); ++i) ++ends[digits_[i] = digit.of(entries[i])];
    uint32_t start = 0;
    for (uint32_t& end : ends) start += std::exchange(end, start);
    for (size_t i = 0; i < entries.size(); ++i) spare[ends[digits_[i]]++] = entries[i];

    // Small buckets are sorted together, in one sweep back from the spare room.
    size_t swept = 0;
    size_t begin = 0;
    for (const uint32_t end : ends) {
      if (end - begin > kInsertionLimit) {
        insertion_sort(spare + swept, begin - swept, entries.data() + swept);
        std::copy(spare + begin, spare + end, entries.data() + begin);
        sort(entries.subspan(begin, end - begin), depth, level + 1, spare + begin);
        swept = end;
      }
      begin = end;
    }
    insertion_sort(spare + swept, entries.size() - swept, entries.data() + swept);
  }

  SortEntry* spare_;
  uint16_t* digits_;
};

}  // namespace

void sort_entries(std::span<SortEntry> entries, char* scratch) {
  RadixSort sorter(scratch, entries.size());
  sorter.sort(entries, 0, 0, sorter.spare());
}

}  // namespace wring
