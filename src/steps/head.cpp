// head and skip: a range of record numbers.
#include "base/settings.h"
#include "exec/turnstile.h"
#include "steps/parsers.h"

namespace wring {
namespace {

class RecordRange final : public Operator {
 public:
  RecordRange(const Binding& binding, uint64_t begin, uint64_t end) : begin_(begin), end_(end) {
    schema_ = binding.input;
  }

  Needs prune(const Needs& later) override { return later; }
  bool wants_more() const override { return seen_ < end_ && out_->wants_more(); }
  std::string explain() const override { return "counts records in input order"; }

  void consume(const Batch& input, Worker& worker) override {
    uint64_t first = 0;
    in_order(turnstile_, input, [&] { first = seen_.fetch_add(input.size); });
    const auto row_of = [&](uint64_t number) {
      return std::clamp(number, first, first + input.size) - first;
    };
    Batch batch = input.slice(row_of(begin_), row_of(end_), worker.arena);
    if (first + input.size >= end_) batch.fault = nullptr;
    out_->consume(batch, worker);
  }

 private:
  uint64_t begin_;
  uint64_t end_;
  Turnstile turnstile_;
  std::atomic<uint64_t> seen_ = 0;
};

constexpr const char* kCounts = "it counts records from the start";

}  // namespace

Step parse_head(Parser& parser, const Invocation& /*invocation*/) {
  const uint64_t count = parser.count("a number of records");
  return {.head = count, .stays_local = kCounts, .bind = binder<RecordRange>(uint64_t{0}, count)};
}

Step parse_skip(Parser& parser, const Invocation& /*invocation*/) {
  const uint64_t count = parser.count("a number of records");
  return {.stays_local = kCounts, .bind = binder<RecordRange>(count, kUnlimited)};
}

}  // namespace wring
