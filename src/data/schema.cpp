#include "data/schema.h"

#include <algorithm>

#include "base/message.h"

namespace wring {

std::vector<std::string> Schema::names() const {
  std::vector<std::string> result;
  result.reserve(size());
  for (const ColumnInfo& column : columns) result.push_back(column.name);
  return result;
}

std::optional<size_t> Schema::find(std::string_view name) const {
  // Many names are mostly looked up in their order, so the search starts where the last one ended.
  thread_local size_t latest = 0;
  for (size_t step = 0, at = latest; step < size(); ++step, ++at) {
    if (at >= size()) at = 0;
    if (columns[at].name == name) return latest = at;
  }
  std::optional<size_t> found;
  for (size_t i = 0; i < size(); ++i) {
    if (!equal_ignoring_case(columns[i].name, name)) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

const char* Schema::where_sought() const {
  return keys_may_follow ? " in the first records (for later keys, say read union=true or names=)" : "";
}

size_t Schema::index_of(std::string_view name, Span span) const {
  if (const auto index = find(name)) return *index;
  throw ProgramError(span, "no column named {}{}{}", printable(name), where_sought(),
                     columns.empty() ? ": the input is empty" : suggest(name, names()));
}

std::string Schema::unused_name(std::string name, std::string_view suffix) const {
  while (has_exactly(name)) name += suffix;
  return name;
}

std::vector<size_t> Schema::others(const std::vector<size_t>& excluded) const {
  std::vector<bool> is_excluded(size());
  for (const size_t index : excluded) is_excluded[index] = true;
  std::vector<size_t> rest;
  for (size_t i = 0; i < size(); ++i) {
    if (!is_excluded[i]) rest.push_back(i);
  }
  return rest;
}

bool Schema::has_exactly(std::string_view name) const {
  return std::any_of(columns.begin(), columns.end(),
                     [&](const ColumnInfo& column) { return column.name == name; });
}

}  // namespace wring
