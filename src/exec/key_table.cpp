#include "exec/key_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "data/decimal_marks.h"

namespace wring {
namespace {

constexpr size_t kLongestInline = 15;
constexpr uint64_t kLongMark = uint64_t{0xFF} << 56;
constexpr uint8_t kLongSize = 255;
constexpr int kCachedSlotBits = 13;

bool is_long(uint64_t second_word) { return second_word >= kLongMark; }

std::string_view long_key(const void* words) {
  return {load<const char*>(words), load<uint32_t>(static_cast<const char*>(words) + 8)};
}

uint64_t fold_multiply(uint64_t a, uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

bool matches(const HashedKey& key, const char* row) {
  if (load<uint64_t>(row + 8) != key.words[1]) return false;
  return is_long(key.words[1]) ? long_key(row) == long_key(key.words) : load<uint64_t>(row) == key.words[0];
}

}  // namespace

const Field* combine_keys(std::span<const Field* const> columns, size_t count, Arena& arena) {
  if (columns.empty()) return fields_of(Column(), count, arena);
  if (columns.size() == 1) return columns[0];
  size_t bytes = 0;
  for (const Field* column : columns) {
    for (size_t i = 0; i < count; ++i) bytes += column[i].size + 1 + sizeof(uint32_t);
  }
  auto* keys = arena.array<Field>(count);
  char* end = arena.text(bytes);
  for (size_t i = 0; i < count; ++i) {
    char* const begin = end;
    for (const Field* column : columns.first(columns.size() - 1)) {
      const Field field = column[i];
      end = field.size < kLongSize ? store(end, static_cast<uint8_t>(field.size))
                                   : store(store(end, kLongSize), field.size);
      end = copy_padded(end, field.data, field.size);
    }
    end = copy_padded(end, columns.back()[i].data, columns.back()[i].size);
    keys[i] = Field(begin, end - begin);
  }
  return keys;
}

void split_key(std::string_view key, std::span<Field> fields) {
  if (fields.empty()) return;
  const char* at = key.data();
  for (Field& field : fields.first(fields.size() - 1)) {
    size_t size = static_cast<uint8_t>(*at++);
    if (size == kLongSize) size = load<uint32_t>(std::exchange(at, at + sizeof(uint32_t)));
    field = Field(at, size);
    at += size;
  }
  fields.back() = Field(at, key.end() - at);
}

std::span<const Field*> key_columns(const Batch& batch, const std::vector<size_t>& columns, char decimal_mark,
                                    Arena& arena) {
  const std::span result(arena.array<const Field*>(columns.size()), columns.size());
  for (size_t k = 0; k < columns.size(); ++k) {
    result[k] = batch.fields(columns[k], arena);
    if (decimal_mark == '.') continue;
    auto* respelled = arena.array<Field>(batch.size);
    for (size_t i = 0; i < batch.size; ++i)
      respelled[i] = with_decimal_mark(result[k][i], '.', decimal_mark, arena);
    result[k] = respelled;
  }
  return result;
}

const HashedKey* hash_keys(const Field* keys, size_t count, Arena& arena) {
  auto* out = arena.array<HashedKey>(count);
  for (size_t i = 0; i < count; ++i) {
    const Field key = keys[i];
    if (key.size > kLongestInline) {
      out[i] = {{reinterpret_cast<uintptr_t>(key.data), kLongMark | key.size},
                static_cast<uint32_t>(XXH3_64bits(key.data, key.size))};
      continue;
    }
    auto [low, high] = first_bytes(key.data, key.size);
    high |= uint64_t{key.size} << 56;
    const uint64_t mixed = fold_multiply(low ^ 0x9E3779B97F4A7C15, high ^ 0xD6E8FEB86659FD93);
    out[i] = {{low, high}, static_cast<uint32_t>(mixed * 0xA0761D6478BD642F >> 32)};
  }
  return out;
}

template <class OnAbsent>
void KeyTable::probe(const HashedKey* keys, size_t count, uint32_t* ids, const OnAbsent& on_absent) const {
  Slot* const table = slots();
  const char* const rows = rows_.data();
  const size_t row_size = row_size_;
  const int shift = 32 - slot_bits_;
  const size_t mask = (size_t{1} << slot_bits_) - 1;
  // In a table beyond the cache, slots are fetched far ahead, and then the rows that their hashes point to.
  constexpr size_t kAhead = 16;
  const size_t prefetch_end = size_ >> kCachedSlotBits > 0 && count > 2 * kAhead ? count - 2 * kAhead : 0;
  for (size_t i = 0; i < count; ++i) {
    if (i < prefetch_end) {
      __builtin_prefetch(table + (keys[i + 2 * kAhead].hash >> shift));
      const uint32_t hash = keys[i + kAhead].hash;
      const size_t home = hash >> shift;
      const Slot likely = table[(home + (table[home].hash != hash ? 1 : 0)) & mask];
      const char* const row = rows + (likely.hash == hash ? likely.id_plus_one - size_t{1} : 0) * row_size;
      __builtin_prefetch(row);
      __builtin_prefetch(row + row_size / 2);
      __builtin_prefetch(row + row_size - 1);
    }
    const HashedKey& key = keys[i];
    for (size_t at = key.hash >> shift;; at = (at + 1) & mask) {
      const Slot slot = table[at];
      if (slot.id_plus_one == 0) {
        ids[i] = on_absent(key, table[at]);
        break;
      }
      if (slot.hash == key.hash && matches(key, rows + (slot.id_plus_one - 1) * row_size)) {
        ids[i] = slot.id_plus_one - 1;
        break;
      }
    }
  }
}

void KeyTable::insert(const HashedKey* keys, size_t count, uint32_t* ids) {
  // A piece at a time, so that a few keys in a long batch need no large table.
  for (size_t done = 0; done < count;) {
    const size_t piece = std::min(count - done, std::max<size_t>(size_, 256));
    if (2 * (size_ + piece) > size_t{1} << slot_bits_) grow(size_ + piece);
    rows_.reserve((size_ + piece) * row_size_);
    probe(keys + done, piece, ids + done, [this](const HashedKey& key, Slot& slot) {
      char* const fresh = row(size_);
      store(fresh, key.words);
      if (is_long(key.words[1])) store(fresh, long_keys_.copy(long_key(key.words)).data());
      for (size_t at = sizeof key.words; at < row_size_; at += 32) std::memset(fresh + at, 0, 32);
      slot = {key.hash, static_cast<uint32_t>(++size_)};
      return slot.id_plus_one - 1;
    });
    done += piece;
  }
}

void KeyTable::find(const HashedKey* keys, size_t count, uint32_t* ids) const {
  if (size_ == 0) {
    std::fill_n(ids, count, kAbsent);
  } else {
    probe(keys, count, ids, [](const HashedKey& /*key*/, Slot& /*slot*/) { return kAbsent; });
  }
}

// Slots are indexed by the hash's top bits, so moving them to a larger table reads and writes in order.
void KeyTable::grow(size_t keys) {
  const Buffer old = std::move(slots_);
  slot_bits_ = std::bit_width(2 * keys);
  const size_t mask = (size_t{1} << slot_bits_) - 1;
  slots_.resize((mask + 1) * sizeof(Slot));
  std::memset(slots_.data(), 0, slots_.size());
  for (const Slot& slot : std::span(reinterpret_cast<const Slot*>(old.data()), old.size() / sizeof(Slot))) {
    if (slot.id_plus_one == 0) continue;
    size_t at = slot.hash >> (32 - slot_bits_);
    while (slots()[at].id_plus_one != 0) at = (at + 1) & mask;
    slots()[at] = slot;
  }
}

char* const* KeyTable::states(const uint32_t* ids, size_t count, Arena& arena) const {
  auto* result = arena.array<char*>(count);
  char* const first = state(0);
  for (size_t i = 0, row_size = row_size_; i < count; ++i) result[i] = first + ids[i] * row_size;
  return result;
}

std::string_view KeyTable::key(size_t id) const {
  const char* const words = row(id);
  if (is_long(load<uint64_t>(words + 8))) return long_key(words);
  return {words, static_cast<size_t>(words[kLongestInline])};
}

size_t KeyTable::memory() const {
  // Ids have 32 bits, so a table this large counts as full whatever the budget.
  constexpr size_t kMostKeys = size_t{1} << 30;
  constexpr size_t kSlotsPerKey = 6;
  if (size_ > kMostKeys) return size_t{1} << 56;
  return size_ * (row_size_ + kSlotsPerKey * sizeof(Slot)) + long_keys_.used();
}

void KeyTable::forget_before(size_t id) {
  slots_ = Buffer();
  slot_bits_ = 0;
  rows_.forget(id * row_size_);
}

void KeyTable::clear() {
  if (size_ > 0 && !slots_.empty()) std::memset(slots_.data(), 0, slots_.size());
  size_ = 0;
  long_keys_.clear();
}

}  // namespace wring
