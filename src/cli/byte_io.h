// The input and output that cat, hex, scrub and inspect share.
#pragma once

#include <functional>

#include "base/flags.h"
#include "filters/block_filter.h"
#include "io/compressor.h"
#include "io/input.h"

namespace wring {

struct ByteOptions {
  InputSpec input;  // All but the path.
  std::string output = "-";
  std::vector<std::string> files;

  // A command's `own` flags, then the shared ones, which fill this object.
  std::vector<Flag> with_flags(std::vector<Flag> own, const char* encoding_help);
  void parse(std::span<const std::string> arguments, const std::vector<Flag>& flags);
  InputSpec spec_of(const std::string& file) const;
};

// Calls `visit` with each file's streams in turn, until it returns false.
void for_each_stream(const ByteOptions& options,
                     const std::function<bool(Stream& stream, const std::string& file)>& visit);

// Appends a block of input. False at the end.
bool read_block(ByteSource& source, Buffer& block, size_t most = SIZE_MAX);

// Standard output, or a file that appears on commit() and is compressed as its name says.
class ByteOutput {
 public:
  explicit ByteOutput(const ByteOptions& options, bool compress_by_name = true);

  void write(std::string_view bytes);
  // Calls `produce`, which appends to its buffer, until it returns false. One call runs at a time, while
  // other threads compress and write what earlier calls gave.
  void pump(const std::function<bool(Buffer&)>& produce);
  void feed(BlockFilter& filter, std::string_view padded);
  void finish(BlockFilter& filter);
  void commit();

  bool abandoned() const { return sink_->abandoned(); }
  // True on a terminal, unless NO_COLOR or TERM says otherwise.
  bool shows_colour() const { return shows_colour_; }

 private:
  void pump_in_parallel(const std::function<bool(Buffer&)>& produce);
  void drain(BlockFilter& filter);
  void compress_gathered();

  Outputs outputs_;
  ByteSink* sink_;
  Codec codec_ = Codec::none;
  std::unique_ptr<ByteSink> framed_;
  std::unique_ptr<Compressor> compressor_;
  Buffer filtered_;
  Buffer gathered_;
  Buffer compressed_;
  bool shows_colour_;
};

}  // namespace wring
