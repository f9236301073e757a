#pragma once

#include "format/encoder.h"
#include "steps/write/block_queue.h"

namespace wring {

// What all files of one write have in common.
struct FileStyle {
  std::string header;
  std::string footer;
  std::string separator;
  size_t block_size = 0;  // Bytes are gathered until there are this many.
};

// One output. Takes encoded records in order, and cuts them into blocks for the queue.
class OutputFile {
 public:
  OutputFile(ByteSink& sink, const FileStyle& style, BlockQueue& queue, std::unique_ptr<Pager> pager);

  void append(std::string_view records);
  // As append(), but may take the buffer instead of copying it.
  void adopt(Buffer& records);
  // A task's block. The first of each task lacks the separator.
  void append_compressed(Buffer block, bool starts_part);

  // Queues the bytes gathered so far.
  void flush();
  // Also gives up on aligning the records so far with later ones.
  void flush_page();
  void close();

  size_t memory() const { return gathered_.capacity(); }

 private:
  ByteSink& sink_;
  const FileStyle& style_;
  BlockQueue& queue_;
  std::unique_ptr<Pager> pager_;
  Buffer gathered_;
  bool has_records_ = false;
};

}  // namespace wring
