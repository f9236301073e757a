#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/file_names.h"
#include "lang/ast.h"

namespace wring {

// An output path with {column} and {part} in it. {{ and }} stand for braces.
class PathPattern {
 public:
  PathPattern() = default;
  // {part} is a part's number if `numbered`, and otherwise a column.
  PathPattern(const ast::Text& path, bool numbered);

  const std::vector<ast::Name>& columns() const { return columns_; }
  bool has_part() const;
  bool is_ambiguous() const { return slots_.size() > 1; }
  // The whole path, if it has no placeholder.
  const std::string& literal() const { return tail_; }

  // `values` has an entry per column.
  std::string path(std::span<const std::string_view> values, uint64_t part, Escaping escaping) const;
  // What precedes the first {part}.
  std::string path_before_part(std::span<const std::string_view> values, Escaping escaping) const;

 private:
  struct Slot {
    std::string before;
    bool is_part;
  };

  std::string fill(std::span<const std::string_view> values, const uint64_t* part, Escaping escaping) const;

  std::vector<Slot> slots_;
  std::string tail_;
  std::vector<ast::Name> columns_;
};

}  // namespace wring
