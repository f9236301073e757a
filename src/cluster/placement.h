#pragma once

#include <map>

#include "plan/plan.h"

namespace wring {

// Decides, as steps are bound, which run in the cluster's tasks: those that can, if all their inputs do.
class Placement final : public BindObserver {
 public:
  // With `strict`, input of any size is distributed, and a step that cannot be is a ProgramError.
  Placement(Plan& plan, bool strict) : plan_(plan), strict_(strict) {}

  void sources_bound() override;
  void before_bind(Node& node) override;
  void after_bind(Node& node) override;

  // Of the inputs that are distributed, as stored.
  uint64_t input_size() const { return input_size_; }
  // For --explain.
  std::string describe(const Node& node) const;
  // Says what stays on this machine, and why.
  void give_notes() const;

 private:
  void keep_local(Node& node, const std::string& why);

  Plan& plan_;
  bool strict_;
  uint64_t input_size_ = 0;
  bool too_small_ = false;
  std::map<size_t, std::string> reasons_;
};

}  // namespace wring
