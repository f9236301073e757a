#pragma once

#include <unordered_map>

#include "base/message.h"
#include "data/schema.h"

namespace wring {

// Schema::find(), for very many names. The schema must outlive it.
class NameIndex {
 public:
  explicit NameIndex(const Schema& schema) {
    for (size_t i = 0; i < schema.size(); ++i) {
      exact_.emplace(schema[i].name, i);
      if (const auto [at, is_new] = any_case_.emplace(folded(schema[i].name), i); !is_new) at->second.reset();
    }
  }

  std::optional<size_t> find(std::string_view name) const {
    if (const auto same = exact_.find(name); same != exact_.end()) return same->second;
    const auto similar = any_case_.find(folded(name));
    return similar != any_case_.end() ? similar->second : std::nullopt;
  }

 private:
  std::unordered_map<std::string_view, size_t> exact_;
  std::unordered_map<std::u32string, std::optional<size_t>> any_case_;  // Nothing where several share it.
};

}  // namespace wring
