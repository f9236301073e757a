#include "exec/key_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "data/decimal_marks.h"

namespace wring {
namespace {

constexpr uint8_t kLongSize = 255;

uint64_t fold_multiply(uint64_t a, uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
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

std::string_view split_leading_keys(std::string_view key, std::span<Field> fields) {
  const char* at = key.data();
  for (Field& field : fields) {
    size_t size = static_cast<uint8_t>(*at++);
    if (size == kLongSize) size = load<uint32_t>(std::exchange(at, at + sizeof(uint32_t)));
    field = Field(at, size);
    at += size;
  }
  return {at, key.end()};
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
    if (key.size > HashedKey::kLongestInline) {
      out[i] = {{reinterpret_cast<uintptr_t>(key.data), HashedKey::kLongMark | key.size},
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

struct KeyTable::Lookup {
  const char* rows;
  size_t row_size;
  const HashedKey* keys;

  void fetch_early(size_t id) const {
    const char* const row = rows + id * row_size;
    prefetch(row);
    if (row_size > 64) prefetch(row + row_size / 2);
    prefetch(row + row_size - 1);
  }
  bool holds(size_t id, size_t index) const {
    const char* const row = rows + id * row_size;
    const HashedKey& key = keys[index];
    if (load<uint64_t>(row + 8) != key.words[1]) return false;
    return key.is_long() ? HashedKey::long_bytes(row) == HashedKey::long_bytes(key.words)
                         : load<uint64_t>(row) == key.words[0];
  }
};

KeyTable::KeyTable(size_t state_size) : row_size_(sizeof(HashedKey::words) + state_size), rows_(0) {}

void KeyTable::insert(const HashedKey* keys, size_t count, uint32_t* ids) {
  // A piece at a time, so that a few keys in a long batch need no large table.
  while (count > 0) {
    const size_t piece = std::min(count, std::max<size_t>(size_, 256));
    slots_.reserve(size_ + piece);
    rows_.reserve((size_ + piece) * row_size_);
    const Lookup lookup{rows_.data(), row_size_, keys};
    slots_.probe(keys, piece, lookup, [this, keys, ids](size_t index, HashSlots::Slot& slot) {
      if (slot.id_plus_one == 0) {
        const HashedKey& key = keys[index];
        char* const fresh = row(size_);
        store(fresh, key.words);
        if (key.is_long()) store(fresh, long_keys_.copy(HashedKey::long_bytes(key.words)).data());
        for (size_t at = sizeof key.words; at < row_size_; at += 32) std::memset(fresh + at, 0, 32);
        slot = {key.hash, static_cast<uint32_t>(++size_)};
      }
      ids[index] = slot.id_plus_one - 1;
    });
    keys += piece;
    ids += piece;
    count -= piece;
  }
}

void KeyTable::find(const HashedKey* keys, size_t count, uint32_t* ids) const {
  if (size_ == 0) {
    std::fill_n(ids, count, kAbsent);
    return;
  }
  slots_.probe(keys, count, Lookup{rows_.data(), row_size_, keys},
               [ids](size_t index, const HashSlots::Slot& slot) { ids[index] = slot.id_plus_one - 1; });
}

char* const* KeyTable::states(const uint32_t* ids, size_t count, Arena& arena) const {
  auto* result = arena.array<char*>(count);
  char* const first = state(0);
  for (size_t i = 0, row_size = row_size_; i < count; ++i) result[i] = first + ids[i] * row_size;
  return result;
}

size_t KeyTable::memory() const {
  // Ids have 32 bits, so a table this large counts as full whatever the budget.
  constexpr size_t kMostKeys = size_t{1} << 30;
  constexpr size_t kSlotsPerKey = 6;
  if (size_ > kMostKeys) return size_t{1} << 56;
  return size_ * (row_size_ + kSlotsPerKey * sizeof(HashSlots::Slot)) + long_keys_.used();
}

void KeyTable::forget(size_t ids) {
  slots_ = HashSlots();
  rows_.forget(ids * row_size_);
  forgotten_ = ids;
}

void KeyTable::clear(bool frees) {
  if (frees) *this = KeyTable(row_size_ - sizeof(HashedKey::words));
  if (size_ > 0) slots_.clear();
  size_ = forgotten_ = 0;
  long_keys_.clear_and_trim();
}

}  // namespace wring
