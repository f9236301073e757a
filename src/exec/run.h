// A run is records in key order, in memory or in a file, taken a chunk at a time.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/buffer.h"
#include "exec/sort_entry.h"

namespace wring {

struct RunChunk {
  std::span<const SortEntry> entries;   // Empty once the run has ended.
  std::shared_ptr<const Buffer> owner;  // If it was read from a file.
};

struct Run {
  std::function<RunChunk()> next;
  size_t chunk_memory = 0;  // The most that one chunk takes.
  uint64_t stored_size = 0;
};

// `entries` and their records must outlive the run.
Run memory_run(std::span<const SortEntry> entries, size_t chunk_entries);

struct ChunkExtent {
  uint64_t offset;
  uint32_t size;
  uint32_t records;
};

// `read` fills a chunk's bytes.
Run file_run(std::vector<ChunkExtent> chunks, std::function<void(const ChunkExtent&, char*)> read);

// Packs sorted records into chunks.
class RunWriter {
 public:
  // `append` stores bytes and returns their offset.
  RunWriter(size_t chunk_size, std::function<uint64_t(std::string_view)> append);

  void on_chunk(std::function<void(SortRecord first)> observer) { on_chunk_ = std::move(observer); }
  // Later calls continue the run with keys that are no less.
  void add(std::span<const SortEntry> entries);
  std::vector<ChunkExtent> finish();

 private:
  void add_alone(SortRecord record);
  void end_chunk();
  void flush();

  size_t chunk_size_;
  size_t next_chunk_size_;
  std::function<uint64_t(std::string_view)> append_;
  std::function<void(SortRecord)> on_chunk_;
  Buffer pending_;
  size_t chunk_start_ = 0;
  uint32_t chunk_records_ = 0;
  std::vector<ChunkExtent> chunks_;
  size_t stored_chunks_ = 0;
};

}  // namespace wring
