#include "exec/shared_run.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/descriptor.h"

namespace wring {
namespace {

constexpr size_t kLargestChunk = 64 * kKiB;

struct IndexedChunk {
  ChunkExtent extent;
  std::string start;
};

// Opened for each read, as a task may merge more files than it may keep open.
void read_from(const std::string& path, uint64_t offset, char* out, size_t size) {
  const Descriptor file = open_path(path, O_RDONLY);
  if (!file) throw_cannot("read", path);
  read_all_at(file.get(), offset, out, size, path);
}

std::vector<IndexedChunk> read_index(const std::string& path) {
  const Descriptor file = open_path(path, O_RDONLY);
  if (!file && errno == ENOENT) return {};
  if (!file) throw_cannot("read", path);
  uint64_t offset = 0;
  const uint64_t end = lseek(file.get(), 0, SEEK_END) - sizeof offset;
  read_all_at(file.get(), end, reinterpret_cast<char*>(&offset), sizeof offset, path);
  std::string bytes(end - offset, 0);
  read_all_at(file.get(), offset, bytes.data(), bytes.size(), path);

  std::vector<IndexedChunk> chunks;
  for (const char* at = bytes.data(); at < bytes.data() + bytes.size(); at += chunks.back().start.size()) {
    const auto extent = load<ChunkExtent>(at);
    const auto size = load<uint64_t>(at + sizeof extent);
    at += sizeof extent + sizeof size;
    chunks.push_back({extent, {at, size}});
  }
  return chunks;
}

// From `low` up to `high`, where nothing means no end.
Run limited(Run run, const std::string& low, const std::optional<std::string>& high) {
  run.next = [next = std::move(run.next), low, high] {
    for (;;) {
      RunChunk chunk = next();
      if (chunk.entries.empty()) return chunk;
      const auto first_from = [&](std::string_view bound) {
        return std::partition_point(chunk.entries.begin(), chunk.entries.end(),
                                    [&](const SortEntry& entry) { return entry.record().key() < bound; });
      };
      chunk.entries = {first_from(low), high ? first_from(*high) : chunk.entries.end()};
      if (!chunk.entries.empty()) return chunk;
    }
  };
  return run;
}

}  // namespace

void export_run(Sorter& sorter, Outputs& outputs, const std::string& path) {
  ByteSink* sink = nullptr;
  uint64_t size = 0;
  RunWriter writer(std::min(sorter.chunk_size(), kLargestChunk), [&](std::string_view bytes) {
    if (sink == nullptr) sink = &outputs.open({.text = path, .environment = {}});
    sink->write(bytes);
    return std::exchange(size, size + bytes.size());
  });
  std::vector<std::string> starts;
  writer.on_chunk(
      [&](SortRecord first) { starts.emplace_back(first.group().empty() ? first.key() : first.group()); });
  sorter.drain_serially([&](std::span<const SortEntry> entries) { writer.add(entries); });
  const std::vector<ChunkExtent> chunks = writer.finish();
  if (sink == nullptr) return;

  std::string index;
  for (size_t i = 0; i < chunks.size(); ++i)
    index.append(bytes_of(chunks[i])).append(bytes_of(uint64_t{starts[i].size()})).append(starts[i]);
  sink->write(index.append(bytes_of(size)));
  sink->close();
}

void import_runs(const std::vector<std::string>& paths, size_t part, size_t parts, Sorter& sorter) {
  std::vector<std::vector<IndexedChunk>> indexes;
  std::vector<std::string_view> starts;
  indexes.reserve(paths.size());
  for (const std::string& path : paths) {
    for (const IndexedChunk& chunk : indexes.emplace_back(read_index(path))) starts.emplace_back(chunk.start);
  }
  if (starts.empty()) return;
  std::sort(starts.begin(), starts.end());
  const auto bound = [&](size_t index) { return std::string(starts[starts.size() * index / parts]); };
  const std::string low = part == 0 ? "" : bound(part);
  const std::optional<std::string> high = part + 1 == parts ? std::nullopt : std::optional(bound(part + 1));

  for (size_t file = 0; file < paths.size(); ++file) {
    const std::vector<IndexedChunk>& index = indexes[file];
    std::vector<ChunkExtent> chunks;
    for (size_t i = 0; i < index.size() && (!high || index[i].start < *high); ++i) {
      if (i + 1 == index.size() || index[i + 1].start >= low) chunks.push_back(index[i].extent);
    }
    if (chunks.empty()) continue;
    const auto read = [path = paths[file]](const ChunkExtent& chunk, char* out) {
      read_from(path, chunk.offset, out, chunk.size);
    };
    sorter.add_run(limited(file_run(std::move(chunks), read), low, high));
  }
}

}  // namespace wring
