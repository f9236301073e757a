#include "steps/summary/value_counts.h"

namespace wring {

void ValueCounts::end_trial() {
  // So few repeats suggest over eight times as many different values as the trial had.
  constexpr uint64_t kRarely = 16;
  constexpr uint64_t kPassedPerTrial = 32;
  constexpr uint64_t kLongerTrial = 4;
  if (added_ < kShortestTrial || (added_ - size()) * kRarely >= added_) return;
  left_to_pass_ = added_ * kPassedPerTrial;
  trial_size_ = added_ * kLongerTrial;
}

bool ValueCounts::passes_over(size_t records) {
  if (added_ >= trial_size_) end_trial();
  if (left_to_pass_ == 0) return false;
  left_to_pass_ -= std::min<uint64_t>(left_to_pass_, records);
  return true;
}

void ValueCounts::add(const uint32_t* groups, const Field* values, size_t count, Arena& arena) {
  const Arena::Scope scope(arena);
  size_t bytes = count * sizeof(uint32_t);
  for (size_t i = 0; i < count; ++i) bytes += values[i].size;
  auto* keys = arena.array<Field>(count);
  char* end = arena.text(bytes);
  size_t present = 0;
  for (size_t i = 0; i < count; ++i) {
    char* const begin =
        std::exchange(end, copy_padded(store(end, groups[i]), values[i].data, values[i].size));
    keys[present] = Field(begin, end - begin, values[i].tag);
    present += values[i].missing() ? 0 : 1;
  }
  auto* ids = arena.array<uint32_t>(present);
  table_.insert(hash_keys(keys, present, arena), present, ids);
  for (size_t i = 0; i < present; ++i) {
    auto& seen = *reinterpret_cast<Count*>(table_.state(ids[i]));
    seen = {seen.records + uint64_t{1}, std::max<uint8_t>(seen.tag, static_cast<uint8_t>(keys[i].tag))};
  }
  added_ += present;
}

ValueCounts::Entry ValueCounts::entry(size_t id) const {
  const std::string_view key = table_.key(id);
  const auto seen = load<Count>(table_.state(id));
  return {load<uint32_t>(key.data()), Field(key.substr(sizeof(uint32_t)), static_cast<Tag>(seen.tag)),
          seen.records};
}

void ValueCounts::clear(bool frees) {
  end_trial();
  table_.clear(frees);
  added_ = 0;
}

}  // namespace wring
