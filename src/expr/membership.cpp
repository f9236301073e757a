// x in (a, b, ...), which is x == a or x == b ..., with the constants looked up in sets.
#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "data/order_key.h"
#include "expr/comparison.h"
#include "expr/makers.h"

namespace wring {
namespace {

// Members and probes have padding after them.
class ByteSet {
 public:
  explicit ByteSet(const std::vector<std::string_view>& members = {})
      : slots_(std::bit_ceil(std::max<size_t>(members.size() * 4, 64))), empty_(members.empty()) {
    for (const std::string_view member : members)
      slots_[find(member)] = {signature(member), member.data(), member.size()};
  }

  bool empty() const { return empty_; }
  bool contains(std::string_view text) const { return slots_[find(text)].data != nullptr; }

 private:
  struct Slot {
    uint64_t signature = 0;
    const char* data = nullptr;
    size_t size = 0;
  };

  // Short texts are their own.
  static uint64_t signature(std::string_view text) {
    return text.size() <= 8 ? low_bytes(load<uint64_t>(text.data()), text.size())
                            : XXH3_64bits(text.data(), text.size());
  }

  size_t find(std::string_view text) const {
    const uint64_t wanted = signature(text);
    const UInt128 product = UInt128{wanted} * 0x9E3779B97F4A7C15U;
    for (auto at = static_cast<size_t>(product >> 64 ^ product >> 20);; ++at) {
      at &= slots_.size() - 1;
      const Slot& slot = slots_[at];
      if (slot.data == nullptr) return at;
      if (slot.signature != wanted || slot.size != text.size()) continue;
      if (text.size() <= 8 || std::memcmp(slot.data, text.data(), text.size()) == 0) return at;
    }
  }

  std::vector<Slot> slots_;
  bool empty_;
};

// The same bytes for equal numbers.
std::string_view number_key(const Field& field, char mark, Arena& arena, ValueKind& kind) {
  char* key = arena.text(max_key_size(field.size));
  char* end = encode_value(key, field, mark, kind);
  arena.shrink_to(end);
  return {key, end};
}

class Membership {
 public:
  explicit Membership(const Call& call) : value_(call[0]) {
    std::vector<std::string_view> texts;
    std::vector<std::string_view> numbers;
    for (size_t i = 1; i < call.size(); ++i) {
      const Argument& item = call[i];
      const bool unusual =
          item.type == Type::test || value_.type == Type::test || (value_.date && item.type == Type::number);
      ValueKind kind{};
      if (item.constant == nullptr || unusual) {
        others_.emplace_back("==", value_, item);
      } else if (item.type == Type::text || value_.type == Type::text ||
                 !item.constant->number().is_number()) {
        texts.push_back(members_.copy(item.constant->field().view()));
        needs_characters_ |= needs_characters(item);
      } else {
        numbers.push_back(number_key(item.constant->field(), item.info.decimal.mark, members_, kind));
      }
    }
    texts_ = ByteSet(texts);
    numbers_ = ByteSet(numbers);
  }

  void run(const Batch& batch, Arena& arena, uint8_t* out) const {
    const Arena::Scope scratch(arena);
    const size_t count = batch.size;
    const Field* fields = value_.expr->fields(batch, arena);
    if (needs_characters_) require_utf8(fields, count, value_.info);
    if (!numbers_.empty()) require_clear_mark(fields, count, value_.info);
    std::fill_n(out, count, 0);
    for (size_t i = 0; i < count && !texts_.empty(); ++i) out[i] = texts_.contains(fields[i].view());
    for (size_t i = 0; i < count && !numbers_.empty(); ++i) {
      ValueKind kind{};
      out[i] |= static_cast<uint8_t>(
          numbers_.contains(number_key(fields[i], value_.info.decimal.mark, arena, kind)));
    }
    auto* equal = arena.array<uint8_t>(count);
    for (const Comparison& other : others_) {
      const Arena::Scope item_scratch(arena);
      other.run(Column::of(fields), batch, arena, equal);
      for (size_t i = 0; i < count; ++i) out[i] |= equal[i];
    }
  }

 private:
  Argument value_;
  Arena members_;
  ByteSet texts_;
  ByteSet numbers_;
  std::vector<Comparison> others_;
  bool needs_characters_ = false;
};

}  // namespace

ExprPtr make_in(const Call& call) {
  return call.test(
      [membership = std::make_shared<const Membership>(call)](
          const Batch& batch, Arena& arena, uint8_t* out) { membership->run(batch, arena, out); });
}

}  // namespace wring
