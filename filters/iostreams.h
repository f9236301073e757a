// The filters for Boost.Iostreams chains, input or output:
//   boost::iostreams::filtering_istream in;
//   in.push(wring::ScrubFilter({.drop = "bad"}));
//   in.push(boost::iostreams::gzip_decompressor());
//   in.push(file);
#pragma once

#include <algorithm>
#include <boost/iostreams/filter/symmetric.hpp>
#include <optional>

#include "filters/hex_dump.h"
#include "filters/hex_reverse.h"
#include "filters/scrub.h"

namespace wring {

// A BlockFilter as Boost's SymmetricFilter concept.
template <class Stream, class Options>
class SymmetricAdapter {
 public:
  using char_type = char;

  explicit SymmetricAdapter(const Options& options) : options_(options), stream_(std::in_place, options) {}

  bool filter(const char*& from, const char* from_end, char*& to, char* to_end, bool at_end) {
    if (delivered_ == output_.size()) {
      output_.clear();
      delivered_ = 0;
      if (!refill(from, from_end, at_end)) return false;
    }
    const size_t size = std::min<size_t>(output_.size() - delivered_, to_end - to);
    to = std::copy_n(output_.data() + delivered_, size, to);
    delivered_ += size;
    return true;
  }

  void close() {
    stream_.emplace(options_);
    output_.clear();
    delivered_ = 0;
    finished_ = false;
  }

 private:
  // False once there is nothing more to give.
  bool refill(const char*& from, const char* from_end, bool at_end) {
    if (stream_->resume(output_)) return true;
    if (from != from_end) {
      input_.clear();
      input_.append({std::exchange(from, from_end), from_end});
      stream_->feed(input_.view(), output_);
    } else if (at_end) {
      if (std::exchange(finished_, true)) return false;
      stream_->finish(output_);
    }
    return true;
  }

  Options options_;
  std::optional<Stream> stream_;
  Buffer input_;
  Buffer output_;
  size_t delivered_ = 0;
  bool finished_ = false;
};

template <class Stream, class Options>
struct IostreamsFilter : boost::iostreams::symmetric_filter<SymmetricAdapter<Stream, Options>> {
  explicit IostreamsFilter(const Options& options = {}, std::streamsize buffer_size = 64 * 1024)
      : boost::iostreams::symmetric_filter<SymmetricAdapter<Stream, Options>>(buffer_size, options) {}
};

using ScrubFilter = IostreamsFilter<ScrubStream, ScrubOptions>;
using HexFilter = IostreamsFilter<HexDump, HexOptions>;
using UnhexFilter = IostreamsFilter<HexReverse, HexOptions>;

}  // namespace wring
