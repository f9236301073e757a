#include "exec/run.h"

#include <atomic>

#include "base/resident.h"
#include "base/settings.h"

namespace wring {
namespace {
constexpr size_t kWriteSize = 256 * kKiB;
}

Run memory_run(std::span<const SortEntry> entries, size_t chunk_entries) {
  return {[entries, chunk_entries]() mutable {
    const size_t count = std::min(chunk_entries, entries.size());
    RunChunk chunk{entries.first(count), nullptr};
    entries = entries.subspan(count);
    return chunk;
  }};
}

Run file_run(std::vector<ChunkExtent> chunks, std::function<void(const ChunkExtent&, char*)> read) {
  const auto memory_of = [](const ChunkExtent& chunk) {
    return chunk.size + chunk.records * sizeof(SortEntry);
  };
  Run run;
  for (const ChunkExtent& chunk : chunks) {
    run.chunk_memory = std::max(run.chunk_memory, memory_of(chunk));
    run.stored_size += chunk.size;
  }
  run.next = [chunks = std::move(chunks), read = std::move(read), memory_of, next = size_t{0}]() mutable {
    if (next == chunks.size()) return RunChunk();
    const ChunkExtent& chunk = chunks[next++];
    require_room_for_copies(chunk.size, 1);
    auto memory = std::make_shared<Buffer>(memory_of(chunk));
    const std::span entries(reinterpret_cast<SortEntry*>(memory->data()), chunk.records);
    char* record = memory->data() + entries.size_bytes();
    read(chunk, record);
    for (SortEntry& entry : entries) {
      entry = SortEntry::of(record);
      record += entry.record().bytes().size();
    }
    return RunChunk{entries, std::move(memory)};
  };
  return run;
}

// Runs' first chunks differ in size. Otherwise all runs' chunks would end together, and a merge would take
// them in a few huge ranges.
RunWriter::RunWriter(size_t chunk_size, std::function<uint64_t(std::string_view)> append)
    : chunk_size_(chunk_size), append_(std::move(append)) {
  constexpr uint16_t kGoldenStep = 40503;
  static std::atomic<uint16_t> share = 0;
  next_chunk_size_ = 1 + (chunk_size * (share += kGoldenStep) >> 16);
}

void RunWriter::add(std::span<const SortEntry> entries) {
  for (size_t i = 0; i < entries.size(); ++i) {
    prefetch_ahead(entries, i);
    if (pending_.size() - chunk_start_ >= next_chunk_size_) end_chunk();
    const std::string_view bytes = entries[i].record().bytes();
    if (bytes.size() > kWriteSize) [[unlikely]] {
      add_alone(entries[i].record());
      continue;
    }
    if (chunk_records_ == 0 && on_chunk_) on_chunk_(entries[i].record());
    pending_.commit(copy_padded(pending_.prepare(bytes.size()), bytes.data(), bytes.size()));
    ++chunk_records_;
  }
}

// Without a copy.
void RunWriter::add_alone(SortRecord record) {
  if (chunk_records_ > 0) end_chunk();
  flush();
  if (on_chunk_) on_chunk_(record);
  chunks_.push_back({append_(record.bytes()), static_cast<uint32_t>(record.bytes().size()), 1});
  ++stored_chunks_;
}

std::vector<ChunkExtent> RunWriter::finish() {
  if (chunk_records_ > 0) end_chunk();
  flush();
  return std::move(chunks_);
}

void RunWriter::end_chunk() {
  chunks_.push_back({chunk_start_, static_cast<uint32_t>(pending_.size() - chunk_start_), chunk_records_});
  chunk_start_ = pending_.size();
  chunk_records_ = 0;
  next_chunk_size_ = chunk_size_;
  if (pending_.size() >= kWriteSize) flush();
}

void RunWriter::flush() {
  if (pending_.empty()) return;
  const uint64_t offset = append_(pending_.view());
  for (; stored_chunks_ < chunks_.size(); ++stored_chunks_) chunks_[stored_chunks_].offset += offset;
  pending_.clear();
  chunk_start_ = 0;
}

}  // namespace wring
