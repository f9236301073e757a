// The order in which steps finish. Finishing a step runs the passes that emit what it read or held, so that
// is also the order of the passes.
#pragma once

#include "plan/graph.h"

namespace wring {

struct Schedule {
  // A merge's second input: the steps from `begin` to `end` run on threads of their own until the merge has
  // finished.
  struct Strand {
    size_t begin;
    size_t end;
    const Node* merge;
  };

  std::vector<Node*> order;
  std::vector<Strand> strands;  // Outer ones first.
};

// Where records would reach a step with two inputs before it is ready, as when both come from one source, a
// step that holds them is added to the graph.
Schedule make_schedule(Graph& graph);

}  // namespace wring
