#include "cluster/placement.h"

#include "base/message.h"
#include "base/settings.h"
#include "plan/explain.h"
#include "steps/read.h"
#include "steps/write.h"

namespace wring {
namespace {

// Below this, one machine has finished before Slurm has started the tasks.
constexpr uint64_t kLeastWorthwhileInput = 256 * kMiB;

}  // namespace

void Placement::keep_local(Node& node, const std::string& why) {
  if (strict_)
    throw ProgramError(node.span, "{} cannot be distributed, as --cluster-only demands: {}", step_title(node),
                       why);
  node.distributed = false;
  reasons_[node.id] = why;
}

void Placement::sources_bound() {
  for (Node* node : plan_.order()) {
    const auto* read = dynamic_cast<const ReadOperator*>(plan_[*node].op.get());
    if (read == nullptr) continue;
    if (const auto why = read->why_not_distributable()) {
      keep_local(*node, *why);
    } else {
      node->distributed = true;
      input_size_ += read->stored_size();
    }
  }
  too_small_ = !strict_ && input_size_ < kLeastWorthwhileInput;
  for (Node* node : plan_.order()) node->distributed = node->distributed && !too_small_;
}

void Placement::before_bind(Node& node) {
  node.distributed =
      node.input.from->distributed && (node.other.from == nullptr || node.other.from->distributed);
  if (node.distributed && node.step.stays_local != nullptr) keep_local(node, node.step.stays_local);
}

void Placement::after_bind(Node& node) {
  const auto* write = dynamic_cast<const WriteOperator*>(plan_[node].op.get());
  if (write == nullptr || !node.distributed) return;
  if (const auto why = write->why_not_distributable()) keep_local(node, *why);
}

std::string Placement::describe(const Node& node) const {
  if (node.distributed) return "runs on the cluster";
  if (reasons_.contains(node.id)) return "runs on this machine: " + reasons_.at(node.id);
  return too_small_ ? "runs on this machine: the input is too small to gain"
                    : "runs on this machine, as its input does";
}

void Placement::give_notes() const {
  for (const auto& [id, why] : reasons_) {
    note(fmt::format("{} and the steps after it run on this machine: {}", step_title(plan_.node(id)), why));
  }
  if (too_small_ && (input_size_ > 0 || reasons_.empty())) {
    note(
        fmt::format("{} of input is too small to gain from the cluster, so it stays on this machine; "
                    "--cluster-only distributes it anyway",
                    format_size(input_size_)));
  }
}

}  // namespace wring
