#include "steps/join/merge_side.h"

#include "base/message.h"
#include "exec/key_table.h"

namespace wring {
namespace {

size_t memory_of(const MergeChunk& chunk) {
  return chunk.text.used() + chunk.rows.size() * sizeof(MergeRow) + 16 * kKiB;
}

}  // namespace

MergeRow MergeRow::copied(Arena& arena) const {
  MergeRow copy = *this;
  char* end = arena.text(size_t{order_key.size} + key.size + line.size + stand_in.size);
  for (Field* field : {&copy.order_key, &copy.key, &copy.line, &copy.stand_in}) {
    field->data = std::exchange(end, copy_padded(end, field->data, field->size));
  }
  arena.shrink_to(end);
  return copy;
}

std::string show_key(const Field& key, size_t parts) {
  if (key.missing()) return "a missing value";
  std::vector<Field> values(parts);
  split_key(key.view(), values);
  std::string text;
  for (const Field& value : values) text += (text.empty() ? "" : ", ") + show(value.view());
  return text;
}

std::string ambiguous_keys(const MergeRow& a, const MergeRow& b, size_t parts) {
  return fmt::format(
      "the merge keys {} and {} sort as equal but are spelled differently; "
      "make them agree, as with set key = number(key), or use join",
      show_key(a.key, parts), show_key(b.key, parts));
}

bool OrderCheck::follows(const MergeRow& previous, const MergeRow& row, size_t index, Batch& batch) const {
  const int order = previous.order_key.view().compare(row.order_key.view());
  if (order > 0) {
    cut_at(batch, RowError(index,
                           "merge needs its inputs in key order, but {} comes after {}; sort both by the "
                           "keys first, or use join",
                           show_key(row.key, key_parts_), show_key(previous.key, key_parts_)));
  } else if (order == 0 && previous.key.view() != row.key.view()) {
    cut_at(batch, RowError(index, "{}", ambiguous_keys(previous, row, key_parts_)));
  }
  return index < batch.size;
}

void OrderCheck::check_within(const MergeRow* rows, Batch& batch) const {
  for (size_t i = 1; i < batch.size; ++i) follows(rows[i - 1], rows[i], i, batch);
}

void OrderCheck::check_continues(const MergeRow* rows, Batch& batch) {
  if (batch.size == 0 || (last_ && !follows(*last_, rows[0], 0, batch))) return;
  last_text_.clear();
  last_ = rows[batch.size - 1].copied(last_text_);
}

template <class Ready>
void ChunkQueue::wait(std::unique_lock<std::mutex>& lock, const Ready& ready) {
  while (!changed_.wait_for(lock, std::chrono::milliseconds(20), [&] { return closed_ || ready(); }))
    throw_if_cancelled();
}

void ChunkQueue::push(std::shared_ptr<const MergeChunk> chunk) {
  std::unique_lock lock(mutex_);
  wait(lock, [&] { return bytes_ <= memory_; });
  if (closed_) return;
  bytes_ += memory_of(*chunk);
  chunks_.push_back(std::move(chunk));
  changed_.notify_all();
}

bool ChunkQueue::is_stalled() {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return closed_ || !chunks_.empty(); });
}

std::shared_ptr<const MergeChunk> ChunkQueue::pop() {
  std::unique_lock lock(mutex_);
  wait(lock, [&] { return !chunks_.empty(); });
  if (chunks_.empty()) return nullptr;
  std::shared_ptr<const MergeChunk> chunk = std::move(chunks_.front());
  chunks_.pop_front();
  bytes_ -= memory_of(*chunk);
  changed_.notify_all();
  return chunk;
}

void ChunkQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace wring
