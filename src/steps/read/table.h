#pragma once

#include "steps/read/request.h"

namespace wring {

// One stream of a read, with its header read.
struct Table {
  static constexpr size_t kAbsent = SIZE_MAX;

  // `settled` and `surveys` are as in Opening.
  Table(std::shared_ptr<Input> owner, Stream stream, const ReadRequest& request, const Schema* settled,
        bool surveys);

  const Heading& heading() const { return scanner->heading; }
  bool is_empty() { return heading().columns.empty() && bytes->peek(1).empty(); }
  ByteSource& records() { return converted ? *converted : *bytes; }
  // Lets go of a stream that has ended, so that its input can move on.
  void close_stream() {
    converted.reset();
    bytes.reset();
  }

  std::shared_ptr<Input> input;
  std::string name;
  const InputFormat* format = nullptr;
  uint64_t scrubbed = 0;
  std::unique_ptr<Lookahead> bytes;
  std::unique_ptr<ByteSource> converted;
  std::unique_ptr<Scanner> scanner;

  // Set if workers can read the records side by side, from `begin` to `end`.
  const PlainFile* file = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;

  Place first_place = kNowhere;
  std::vector<size_t> column_of;  // For each column of the read.
  std::vector<bool> needed;       // For each of its own.
};

}  // namespace wring
