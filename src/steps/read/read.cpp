#include "steps/read.h"

#include <unistd.h>

#include <algorithm>

#include "base/message.h"
#include "steps/read/divide.h"
#include "steps/read/record_source.h"
#include "steps/write.h"

namespace wring {
namespace {

class Nowhere final : public Consumer {
 public:
  void consume(const Batch& /*batch*/, Worker& /*worker*/) override {}
  bool wants_more() const override { return false; }
};

// Keeps a pass going after its consumer is satisfied.
class Insatiable final : public Consumer {
 public:
  explicit Insatiable(Consumer& out) : out_(out) {}
  void consume(const Batch& batch, Worker& worker) override { out_.consume(batch, worker); }

 private:
  Consumer& out_;
};

class Read final : public ReadOperator {
 public:
  Read(const std::shared_ptr<const ReadRequest>& request, std::vector<ReadInput> inputs,
       const std::optional<Step>& rejects)
      : request_(request), tables_(request, std::move(inputs)) {
    schema_ = tables_.schema();
    if (const std::optional<ast::Text>& name = request_->source_column) {
      if (schema_.has_exactly(name->value)) {
        throw ProgramError(name->span, "the input already has a column named {}; give source= another name",
                           printable(name->value));
      }
      schema_.columns.push_back({name->value});
    }
    if (rejects) {
      const Schema columns{{{"file"}, {"line", {}, true}, {"reason"}, {"record"}}};
      rejects_ = rejects->bind({columns, {}, 0});
      rejects_->connect(nowhere_, nowhere_);
      rejects_->prune({std::vector<bool>(columns.size())});
    }
  }

  Needs prune(const Needs& later) override {
    std::vector<bool> needed = later.columns;
    needed.resize(tables_.schema().size());
    tables_.set_needed(std::move(needed));
    needs_places_ = later.places;
    return {};
  }

  void consume(const Batch& /*batch*/, Worker& /*worker*/) override {}
  bool wants_more() const override { return rejects_ != nullptr || Operator::wants_more(); }

  void finish(Driver& driver) override {
    RecordSource source(tables_, *request_, needs_places_, rejects_.get());
    Insatiable whole(*out_);
    driver.pump(source, rejects_ ? whole : *out_);
    if (rejects_) rejects_->finish(driver);
    totals_ = source.totals();
    // How far reading went past a satisfied `head` is a matter of timing.
    write_notes(wants_more());
  }

  std::string explain() const override {
    const size_t inputs = tables_.inputs().size();
    const std::string& first = tables_.description();
    return fmt::format("{}: {}", plural(inputs, "input"), first.empty() ? "empty" : first);
  }

  StepStats stats() const override {
    return {.rejected = totals_.rejected,
            .skipped = totals_.skipped + totals_.title_lines,
            .bytes = totals_.bytes};
  }

  std::optional<std::string> why_not_distributable() const override {
    if (rejects_) return "its rejects are counted and written in one place";
    if (request_->member) return "an archive's members are found only by reading it";
    for (const ReadInput& input : tables_.inputs()) {
      if (input.spec.kind == InputSpec::Kind::command) return "a command's output can be read only once";
      if (input.is_pipe) return fmt::format("{} can be read only once", printable(input.name));
    }
    return std::nullopt;
  }

  uint64_t stored_size() const override {
    uint64_t size = 0;
    for (const ReadInput& input : tables_.inputs()) size += input.stored_size();
    return size;
  }

  std::vector<ReadPart> divide(size_t most) override { return divide_tables(tables_, most); }
  void read_only(ReadPart part) override { tables_.keep_only(part); }

 private:
  void write_notes(bool read_all) const {
    const std::vector<ReadInput>& inputs = tables_.inputs();
    const std::string input = inputs.size() == 1 ? printable(inputs[0].name) : plural(inputs.size(), "input");
    const uint64_t titled = totals_.tables_with_titles;
    if (titled > 0 && (read_all || (inputs.size() == 1 && !request_->member))) {
      note(fmt::format("{}{}: skipped {} above the header", printable(totals_.first_with_titles),
                       titled > 1 ? " and " + plural(titled - 1, "other file") : "",
                       plural(totals_.title_lines, "line")));
    }
    if (!read_all) return;
    if (totals_.scrubbed > 0)
      note(fmt::format("{}: scrubbed {}", input, plural(totals_.scrubbed, "character")));
    if (totals_.blank > 0) note(fmt::format("{}: skipped {}", input, plural(totals_.blank, "blank line")));
    if (totals_.rejected > 0 && request_->rejects) {
      note(fmt::format("{}: rejected {}; see {}", input, plural(totals_.rejected, "bad record"),
                       printable(request_->rejects->value)));
    }
  }

  std::shared_ptr<const ReadRequest> request_;
  Tables tables_;
  Nowhere nowhere_;
  std::unique_ptr<Operator> rejects_;
  bool needs_places_ = true;
  ReadTotals totals_;
};

Step make_step(ReadRequest given) {
  if (given.paths.empty() && !given.command) given.paths = given.invocation.files;
  if (given.paths.empty() && !given.command) given.paths = {"-"};
  const auto request = std::make_shared<const ReadRequest>(std::move(given));
  const auto inputs = std::make_shared<std::vector<ReadInput>>();
  std::optional<Step> rejects;
  if (request->rejects) rejects = plain_write(request->rejects, request->invocation);

  Step step;
  step.flow = Step::Flow::source;
  step.reads = request->paths;
  if (request->command) step.reads.push_back("cmd " + *request->command);
  step.open = [request, inputs, rejects](Outputs* outputs) {
    if (std::ranges::count(request->paths, "-") > 0 && isatty(STDIN_FILENO) != 0) {
      note("reading standard input from the terminal; name a file, or end the input with Ctrl-D");
    }
    *inputs = open_inputs(*request);
    if (rejects && rejects->open) rejects->open(outputs);
  };
  step.bind = [request, inputs, rejects](const Binding& /*binding*/) {
    return std::make_unique<Read>(request, std::move(*inputs), rejects);
  };
  return step;
}

// The same for the same options in any order.
std::string spell(const Options& options) {
  std::vector<std::string> items;
  items.reserve(options.given.size());
  for (const auto& [name, value] : options.given) items.push_back(name.text + '=' + shell_quote(value.value));
  std::ranges::sort(items);
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : " ") + item;
  return text;
}

}  // namespace

Step parse_read(Parser& parser, const Invocation& invocation) {
  ReadRequest request;
  request.invocation = invocation;
  const auto at_command = [&] { return parser.peek("cmd") && !parser.peek("=", 1); };
  if (!parser.at_end() && !parser.peek("=", 1) && !at_command()) {
    do {
      if (!at_command()) request.paths.push_back(parser.text("a path in quotes").value);
    } while (!at_command() && parser.accept(","));
  }
  if (at_command()) {
    parser.expect("cmd");
    request.command = parser.command().value;
  }
  const Options options = parser.options(read_options());
  apply_read_options(options, request);
  Step step = make_step(std::move(request));
  step.read_options = spell(options);
  return step;
}

Step plain_read(const std::optional<ast::Text>& path, const Invocation& invocation) {
  ReadRequest request;
  request.invocation = invocation;
  if (path) request.paths = {path->value};
  return make_step(std::move(request));
}

}  // namespace wring
