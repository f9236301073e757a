#include "plan/graph.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/message.h"
#include "plan/step_hints.h"
#include "steps/read.h"
#include "steps/write.h"

namespace wring {
namespace {

constexpr size_t kMostSteps = 2000;

struct ParsedStep {
  Step step;
  Span span;
};

struct Pipeline {
  std::optional<ast::Name> view;
  std::optional<ast::Name> starts_at;  // A view.
  std::vector<ParsedStep> steps;
  Span span;

  Node* end = nullptr;
  bool being_built = false;
};

// The device and inode of a pipe, or of standard input whatever it is.
std::optional<std::pair<dev_t, ino_t>> once_only_identity(const std::string& path) {
  struct stat status {};
  if (path == "-") fstat(STDIN_FILENO, &status);
  if (path != "-" && (stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode))) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

class Builder {
 public:
  Builder(std::string_view program, const Invocation& invocation)
      : program_(program), invocation_(invocation) {}

  Graph build() {
    std::vector<Statement> statements = parse_program(program_, invocation_.parameters);
    if (statements.empty())
      throw UsageError("the program is empty; try wring 'head 5' FILE, or wring --help");
    for (const Statement& statement : statements) declare(statement);
    for (size_t i = 0; i < statements.size(); ++i) parse(statements[i], pipelines_[i]);
    for (Pipeline& pipeline : pipelines_) {
      if (!pipeline.view) end_in_write(pipeline);
    }
    for (const Pipeline& pipeline : pipelines_) check_used(pipeline);
    if (graph_.ends.empty()) {
      throw ProgramError(pipelines_.back().view->span,
                         "the program only defines views; add a line that uses one, such as {}",
                         printable(pipelines_.back().view->text));
    }
    graph_.ends.insert(graph_.ends.end(), else_writes_.begin(), else_writes_.end());
    check_files_are_read();
    return std::move(graph_);
  }

 private:
  void declare(const Statement& statement) {
    if (statement.view && !views_.emplace(statement.view->text, pipelines_.size()).second) {
      throw ProgramError(statement.view->span, "there is already a view named {}",
                         printable(statement.view->text));
    }
    pipelines_.push_back({statement.view, {}, {}, statement.steps.back().span()});
  }

  void parse(Statement& statement, Pipeline& pipeline) {
    for (Parser& parser : statement.steps) {
      const bool is_first = &parser == &statement.steps.front();
      const bool is_alone = parser.remaining() == 1;
      if (parser.at_text())
        throw ProgramError(parser.next_span(), "a file name needs read or write before it");
      const ast::Name name = parser.name("a step, such as where or summarise");
      const bool is_view =
          is_alone && views_.contains(name.text) && !(pipeline.view && pipeline.view->text == name.text);
      if (is_first && is_view) {
        pipeline.starts_at = name;
        continue;
      }
      const auto table = step_table();
      const auto info = std::find_if(table.begin(), table.end(), [&](const StepInfo& row) {
        return equal_ignoring_case(row.name, name.text);
      });
      if (info == table.end() && is_view) {
        throw ProgramError(name.span,
                           "a view can only start a pipeline; use join, merge or append to bring it in here");
      }
      if (info == table.end())
        throw_unknown_step(name, parser, is_first && is_alone ? view_names() : std::vector<std::string>());
      Step step = info->parse(parser, invocation_);
      parser.expect_end();
      if (step.flow == Step::Flow::source && !is_first) {
        throw ProgramError(name.span,
                           "read can only start a pipeline; use append to add another input's records");
      }
      pipeline.steps.push_back({std::move(step), parser.span()});
    }
  }

  std::vector<std::string> view_names() const {
    std::vector<std::string> names;
    for (const auto& [name, index] : views_) names.push_back(name);
    return names;
  }

  Node* view(const ast::Name& name) {
    const auto found = views_.find(name.text);
    if (found == views_.end()) {
      throw ProgramError(name.span, "no view named {} (a file name needs quotes){}", printable(name.text),
                         suggest(name.text, view_names()));
    }
    Pipeline& pipeline = pipelines_[found->second];
    if (pipeline.being_built)
      throw ProgramError(name.span, "the view {} depends on itself", printable(name.text));
    return pipeline.end != nullptr ? pipeline.end : expand(pipeline);
  }

  Node* expand(Pipeline& pipeline) {
    pipeline.being_built = true;
    if (++depth_ > kMostSteps) throw ProgramError(pipeline.span, "views nest more than {} deep", kMostSteps);
    Node* node = pipeline.starts_at ? view(*pipeline.starts_at) : nullptr;
    for (const auto& [step, span] : pipeline.steps) {
      const std::string text(program_.substr(span.begin, span.end - span.begin));
      if (step.flow == Step::Flow::source) {
        node = source(step, text, span);
      } else {
        node = add(step, text, span,
                   node != nullptr ? node : source(plain_read(std::nullopt, invocation_), "read", span));
      }
    }
    --depth_;
    pipeline.being_built = false;
    return pipeline.end = node;
  }

  Node* source(const Step& step, const std::string& text, Span span) {
    for (Node* earlier : sources_) {
      if (earlier->step.reads == step.reads && earlier->step.read_options == step.read_options)
        return earlier;
      for (const std::string& path : step.reads) {
        const auto identity = once_only_identity(path);
        if (!identity || std::ranges::count(earlier->step.reads, identity, once_only_identity) == 0) continue;
        throw ProgramError(span, "{} can be read only once; read it in a view, and use that view twice",
                           path == "-" ? "standard input" : printable(path));
      }
    }
    return sources_.emplace_back(&graph_.add(step, text, span, {}));
  }

  Node* add(const Step& step, const std::string& text, Span span, Node* input) {
    for (const Step& part : step.parts) input = add(part, part.label, span, input);
    Node* other = nullptr;
    if (step.other_view) other = view(*step.other_view);
    if (step.other_path)
      other = source(plain_read(step.other_path, invocation_), "read " + show(step.other_path->value),
                     step.other_path->span);
    Node& node = graph_.add(step, step.label.empty() ? text : step.label, span, {input});
    node.other = {other};
    if (graph_.nodes.size() > kMostSteps)
      throw ProgramError(span, "a program may have at most {} steps and assignments", kMostSteps);
    note_write(node);
    if (step.else_path) {
      Node& write = graph_.add(plain_write(step.else_path, invocation_),
                               "else " + show(step.else_path->value), step.else_path->span, {&node, true});
      note_write(write);
      else_writes_.push_back(&write);
    }
    return &node;
  }

  void note_write(const Node& node) {
    if (node.step.writes == "-" && std::exchange(has_standard_output_, true)) {
      throw ProgramError(node.span,
                         "only one pipeline may go to standard output; end the others with write \"FILE\"");
    }
  }

  void end_in_write(Pipeline& pipeline) {
    Node* end = expand(pipeline);
    if (!end->step.writes)
      end = add(plain_write(std::nullopt, invocation_), "write to standard output", pipeline.span, end);
    graph_.ends.push_back(end);
  }

  static void check_used(const Pipeline& pipeline) {
    if (pipeline.end != nullptr) return;
    for (const auto& [step, span] : pipeline.steps) {
      if (!step.writes && !step.else_path) continue;
      throw ProgramError(
          span, "nothing uses the view {0}, so this would never be written; add a line with just {0}",
          printable(pipeline.view->text));
    }
  }

  void check_files_are_read() const {
    if (invocation_.files.empty()) return;
    const std::vector<std::string> given = plain_read(std::nullopt, invocation_).reads;
    if (std::none_of(sources_.begin(), sources_.end(),
                     [&](const Node* node) { return node->step.reads == given; })) {
      throw UsageError(
          "the program names its own inputs, so {} would not be read; leave the path out of read to use it",
          printable(invocation_.files[0]));
    }
  }

  std::string_view program_;
  const Invocation& invocation_;
  std::vector<Pipeline> pipelines_;
  std::map<std::string, size_t> views_;
  std::vector<Node*> sources_;
  std::vector<Node*> else_writes_;
  bool has_standard_output_ = false;
  size_t depth_ = 0;
  Graph graph_;
};

}  // namespace

bool Node::reading_has_effects() const {
  return std::ranges::any_of(step.reads, [](const std::string& path) {
    const bool is_inherited = path == "-" || path.starts_with("/dev/");
    return path.starts_with("cmd ") || (!is_inherited && once_only_identity(path));
  });
}

Node& Graph::add(Step step, std::string text, Span span, Link input) {
  return nodes.emplace_back(Node{nodes.size(), std::move(step), std::move(text), span, input, {}});
}

Node& Graph::insert(Step step, Link& link) {
  std::string text = step.label;
  Node& node = add(std::move(step), std::move(text), link.from->span, link);
  link = {&node};
  return node;
}

Graph build_graph(std::string_view program, const Invocation& invocation) {
  return Builder(program, invocation).build();
}

}  // namespace wring
