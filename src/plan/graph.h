// A program as a graph of steps, before any input is opened.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "steps/step.h"

namespace wring {

struct Node;

// Records going from one step to another.
struct Link {
  Node* from = nullptr;
  bool from_else = false;
};

struct Node {
  size_t id = 0;  // Its index in the graph.
  Step step;
  std::string text;  // As the program has it.
  Span span;
  Link input;
  Link other;
  bool distributed = false;  // It runs in a cluster's tasks.

  const Link& link(bool is_other) const { return is_other ? other : input; }
  // It starts a command, or takes data out of a named pipe.
  bool reading_has_effects() const;
  bool emits_as_it_reads() const { return step.flow == Step::Flow::streaming; }
};

struct Graph {
  std::deque<Node> nodes;   // Each after its inputs, except those added by insert().
  std::vector<Node*> ends;  // The writes that pipelines and `else` end in.

  Node& add(Step step, std::string text, Span span, Link input);
  // Puts a step into a link.
  Node& insert(Step step, Link& link);
};

// Views are expanded, once each, and reads of the same input are joined. Throws ProgramError and UsageError.
Graph build_graph(std::string_view program, const Invocation& invocation);

}  // namespace wring
