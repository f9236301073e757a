#pragma once

#include "steps/step.h"

namespace wring {

Step parse_write(Parser& parser, const Invocation& invocation);
std::span<const OptionInfo> write_options();

// A write without options: to `path`, or else to standard output.
Step plain_write(const std::optional<ast::Text>& path, const Invocation& invocation);

// What every write step binds to. Its extra calls let several processes share the work of one write.
class WriteOperator : public Operator {
 public:
  // Why the work cannot be shared, if so.
  virtual std::optional<std::string> why_not_distributable() const = 0;

  // In a task, whose step was opened with null outputs, before any batch: the records go to `part`, encoded
  // and compressed but without header or footer. One part holds the records of all files of a split.
  // finish() closes it.
  virtual void write_part(ByteSink& part) = 0;

  // In the submitting process, in place of batches: appends a task's part to the real outputs. Call it in
  // input order, and then finish().
  virtual void append_part(const std::string& path) = 0;
};

}  // namespace wring
