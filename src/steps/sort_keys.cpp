#include "steps/sort_keys.h"

#include "base/message.h"

namespace wring {

void SortKeys::add(ExprPtr value, bool descending) {
  const bool by_bytes = value->type() == Type::text;
  ColumnInfo info = value->info();
  keys_.push_back({std::move(value), std::move(info), descending, by_bytes});
  kinds_seen_.emplace_back(0);
}

const Field* SortKeys::encode(const Batch& batch, const OrdinalKeys* ordinals, Arena& arena) {
  struct Values {
    const Field* fields;
    char decimal_mark;
    bool descending;
    bool by_bytes;
    uint8_t kinds;
  };
  const std::span columns(arena.array<Values>(keys_.size()), keys_.size());
  size_t bytes = batch.size * OrdinalKeys::kMaxSize;
  for (size_t k = 0; k < keys_.size(); ++k) {
    const Key& key = keys_[k];
    const Field* fields = key.value->fields(batch, arena);
    if (!key.by_bytes) require_clear_mark(fields, batch.size, key.info);
    for (size_t i = 0; i < batch.size; ++i) bytes += max_key_size(fields[i].size);
    columns[k] = {fields, key.info.decimal.mark, key.descending, key.by_bytes, 0};
  }

  auto* encoded = arena.array<Field>(batch.size);
  char* end = arena.text(bytes);
  for (size_t i = 0; i < batch.size; ++i) {
    char* const begin = end;
    for (Values& column : columns) {
      char* const part = end;
      ValueKind kind = ValueKind::text;
      end = column.by_bytes ? encode_bytes(part, column.fields[i].view())
                            : encode_value(part, column.fields[i], column.decimal_mark, kind);
      column.kinds |= static_cast<uint8_t>(kind);
      if (column.descending) invert_key(part, end);
    }
    if (ordinals != nullptr) end = ordinals->write(end, i);
    encoded[i] = Field(begin, end - begin);
  }
  arena.shrink_to(end);
  for (size_t k = 0; k < keys_.size(); ++k) kinds_seen_[k] |= columns[k].kinds;
  return encoded;
}

void SortKeys::note_mixed_keys() const {
  constexpr uint8_t kBoth = static_cast<uint8_t>(ValueKind::number) | static_cast<uint8_t>(ValueKind::text);
  for (size_t k = 0; k < keys_.size(); ++k) {
    if ((kinds_seen_[k] & kBoth) != kBoth) continue;
    note(
        fmt::format("the sort key {0} mixes numbers and text, so the numbers sort first; "
                    "use number({0}) to read all as numbers, or text({0}) to sort by bytes",
                    printable(keys_[k].info.name)));
  }
}

}  // namespace wring
