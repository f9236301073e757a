#pragma once

#include "steps/step.h"

namespace wring {

Step parse_read(Parser& parser, const Invocation& invocation);
std::span<const OptionInfo> read_options();

// A read without options: of `path`, or else of the command line's files.
Step plain_read(const std::optional<ast::Text>& path, const Invocation& invocation);

// Some of a read's records: a whole input, or a range of a plain file that starts and ends between records.
struct ReadPiece {
  static constexpr uint64_t kWhole = UINT64_MAX;

  uint64_t input = 0;  // Its index, once globs are expanded.
  uint64_t begin = 0;
  uint64_t end = kWhole;
  uint64_t first_line = 0;  // Of a range.
};
using ReadPart = std::vector<ReadPiece>;

// What every read step binds to. Its extra calls let several processes share the work of one read.
class ReadOperator : public Operator {
 public:
  // Why the work cannot be shared, if so. The other calls need it to be.
  virtual std::optional<std::string> why_not_distributable() const = 0;
  // The inputs' sizes as stored.
  virtual uint64_t stored_size() const = 0;

  // From one to `most` parts of about one size, in input order. Scans the files that it cuts.
  virtual std::vector<ReadPart> divide(size_t most) = 0;
  // In a process that bound the same program, before finish(): only this part is to be read.
  virtual void read_only(ReadPart part) = 0;
};

}  // namespace wring
