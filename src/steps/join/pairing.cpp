#include "steps/join/pairing.h"

#include <unordered_set>

#include "data/decimal_marks.h"
#include "exec/held_rows.h"
#include "exec/key_table.h"
#include "expr/expr.h"

namespace wring {

bool Pairs::full() const {
  constexpr size_t kMostRecords = 8192;
  return left.size() >= kMostRecords || bytes >= batch_byte_limit();
}

Pairing::Pairing(const Schema& left, const Schema& right, std::vector<size_t> left_key_columns,
                 std::vector<size_t> right_key_columns, bool right_columns, bool lone_right)
    : left_(left),
      right_(right),
      left_keys_(std::move(left_key_columns)),
      right_keys_(std::move(right_key_columns)),
      right_kept_(right_columns ? right.others(right_keys_) : std::vector<size_t>()),
      schema_(left) {
  for (size_t k = 0; lone_right && k < left_keys_.size(); ++k)
    widen_to_hold(schema_.columns[left_keys_[k]], right[right_keys_[k]]);
  std::unordered_set<std::string> left_names;
  for (const ColumnInfo& column : left.columns) left_names.insert(column.name);
  std::unordered_set<std::string> taken = left_names;
  for (const size_t index : right_kept_) taken.insert(right[index].name);
  for (const size_t index : right_kept_) {
    ColumnInfo& column = schema_.columns.emplace_back(right[index]);
    if (!left_names.contains(column.name)) continue;
    while (!taken.insert(column.name).second) column.name += "_right";
  }
}

Needs Pairing::prune(const Needs& later) {
  const auto split = static_cast<ptrdiff_t>(left_.size());
  const auto part = [&](ptrdiff_t begin, ptrdiff_t end) {
    Schema side = schema_.emptied();
    side.columns.assign(schema_.columns.begin() + begin, schema_.columns.begin() + end);
    return RowCodec(side, {later.columns.begin() + begin, later.columns.begin() + end});
  };
  left_codec_ = part(0, split);
  right_codec_ = part(split, static_cast<ptrdiff_t>(schema_.size()));

  right_needs_ = {std::vector<bool>(right_.size()), true};
  for (size_t i = 0; i < right_kept_.size(); ++i)
    right_needs_.columns[right_kept_[i]] = later.columns[split + i];
  right_needs_.add(right_keys_);
  Needs needs{{later.columns.begin(), later.columns.begin() + split}, true};
  needs.add(left_keys_);
  return needs;
}

const Field* Pairing::right_lines(const Batch& right, Arena& arena) const {
  return right_codec_.encode(right.project(right_kept_, arena), arena);
}

const Field* Pairing::stand_ins(const Batch& right, Arena& arena) const {
  const std::span<Column> columns = make_columns(left_.size(), arena);
  for (size_t k = 0; k < left_keys_.size(); ++k) columns[left_keys_[k]] = right.columns[right_keys_[k]];
  return left_codec_.encode(right.with_columns(columns), arena);
}

Batch Pairing::with_right(const Batch& left, const Field* right_lines, Worker& worker) {
  const std::span<Column> columns = left.widened(right_kept_.size(), worker.arena);
  homes_[worker].clear();
  right_codec_.decode(right_lines, left.size, columns.subspan(left_.size()), homes_[worker]);
  return left.with_columns(columns);
}

void Pairing::send(Pairs& pairs, const Batch& frame, Consumer& out, Worker& worker) {
  const Arena::Scope scope(worker.arena);
  const std::span<Column> columns = make_columns(schema_.size(), worker.arena);
  homes_[worker].clear();
  left_codec_.decode(pairs.left.data(), pairs.left.size(), columns, homes_[worker]);
  right_codec_.decode(pairs.right.data(), pairs.right.size(), columns.subspan(left_.size()), homes_[worker]);
  Batch batch = frame.with_columns(columns);
  batch.size = pairs.left.size();
  batch.places = pairs.places.data();
  out.consume(batch, worker);
  pairs.left.clear();
  pairs.right.clear();
  pairs.places.clear();
  pairs.bytes = 0;
}

const Field* Pairing::keys(const Batch& batch, const Schema& schema, const std::vector<size_t>& columns,
                           Arena& arena) {
  const std::span<const Field*> parts = key_columns(batch, columns, schema.decimal_mark, arena);
  for (size_t k = 0; k < parts.size(); ++k) require_utf8(parts[k], batch.size, schema[columns[k]]);
  const Field* combined = combine_keys(parts, batch.size, arena);
  if (parts.size() == 1) return combined;
  auto* result = arena.array<Field>(batch.size);
  for (size_t i = 0; i < batch.size; ++i) {
    const bool any_missing =
        std::any_of(parts.begin(), parts.end(), [i](const Field* part) { return part[i].missing(); });
    result[i] = any_missing ? Field() : combined[i];
  }
  return result;
}

}  // namespace wring
