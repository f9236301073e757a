#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "steps/write/output_file.h"
#include "steps/write/piece.h"
#include "steps/write/spec.h"

namespace wring {

// Where a write's bytes go: at most one is set, and none under --explain.
struct Destination {
  ByteSink* sink = nullptr;    // The one output.
  Outputs* outputs = nullptr;  // Opens the files of a split.
  ByteSink* part = nullptr;    // A task's part file.

  bool streams() const { return sink != nullptr && sink->streams(); }
};

// The files of one write: deals records, which come in order, to the right one. One thread at a time.
class FileSet {
 public:
  // A split gathers at most `memory` bytes. `encoder` is for this object alone.
  FileSet(const WriteSpec& spec, const Destination& destination, Encoder* encoder, BlockQueue& queue,
          size_t memory);

  void add(Piece& piece);
  // A block from the `part`th task, counting from 1, for the file with this key.
  void add_compressed(std::string_view key, Buffer block, uint32_t part);
  // Queues all that is held back for the one output.
  void flush();
  void close();

 private:
  // The files that share the values in their path: one, unless they are also split by amount.
  struct Series {
    std::string key;
    std::optional<OutputFile> file = {};
    uint64_t part = 0;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    uint32_t latest_task = 0;
    Escaping escaping = Escaping::needed;
  };

  Series& series_for(std::string_view key);
  std::string claim_path(Series& series);
  void start_file(Series& series);
  bool is_full(const Series& series, size_t next_record) const;
  void deal(const Piece& piece);
  void refuse_stale_parts() const;

  const WriteSpec& spec_;
  Destination destination_;
  Encoder* encoder_;
  BlockQueue& queue_;
  FileStyle style_;
  size_t memory_limit_;
  size_t memory_ = 0;
  std::deque<Series> series_;
  std::unordered_map<std::string_view, Series*> by_key_;
  std::unordered_set<std::string> paths_;  // Only if different values could spell the same one.
  std::vector<std::unique_ptr<ByteSink>> wrappers_;
};

}  // namespace wring
