#include "cluster/cluster_run.h"

#include <filesystem>

#include "base/counters.h"
#include "base/message.h"
#include "cluster/counts.h"
#include "cluster/slurm_waves.h"
#include "exec/held_rows.h"
#include "exec/shared_run.h"
#include "exec/sorting_operator.h"
#include "io/whole_file.h"
#include "plan/explain.h"
#include "steps/write.h"

namespace wring {
namespace {

constexpr uint64_t kInputPerTask = 128 * kMiB;
constexpr uint64_t kMostTasks = 256;

void plan_waves(Plan& plan, size_t tasks, Manifest& manifest) {
  manifest.distributed.resize(plan.order().size());
  for (const Node* node : plan.order()) {
    manifest.distributed[node->id] = node->distributed;
    Operator* op = plan[*node].op.get();
    if (!node->distributed) {
      for (const bool is_other : {false, true}) {
        const Node* from = node->link(is_other).from;
        if (from == nullptr || !from->distributed) continue;
        manifest.gathers.push_back(
            {node->id, is_other,
             plan[*node].port(is_other).needs.value_or(Needs::all(plan[*from].op->schema()))});
      }
    } else if (auto* read = dynamic_cast<ReadOperator*>(op)) {
      std::vector<ReadPart> parts = read->divide(tasks);
      manifest.waves.push_back({node->id, 0, parts.size(), std::move(parts)});
    } else if (auto* sorting = dynamic_cast<SortingOperator*>(op)) {
      for (size_t stage = 0; stage < sorting->stages().size(); ++stage)
        manifest.waves.push_back({node->id, stage, tasks});
    }
  }
}

class ClusterRun {
 public:
  ClusterRun(Plan& plan, const Manifest& manifest, const ClusterOptions& options)
      : plan_(plan), manifest_(manifest), options_(options), folder_(RunFolder::create(*options.work)) {}
  ClusterRun(const ClusterRun&) = delete;
  ClusterRun& operator=(const ClusterRun&) = delete;
  ~ClusterRun() { folder_.remove(); }

  void run_tasks() {
    write_whole_file(folder_.manifest(), manifest_.serialise());
    Slurm slurm(options_.sbatch.value_or(""));
    const OnSignal on_signal([&] {
      Slurm::cancel(slurm.job_name());
      folder_.remove();
    });
    run_waves(slurm, folder_, manifest_.waves, [this](size_t wave) { account_for(wave); });
  }

  void finish(const Node& node, Driver& driver) {
    if (!node.distributed) return plan_.finish(node, driver);
    for (size_t wave = 0; wave < manifest_.waves.size(); ++wave) {
      if (manifest_.waves[wave].node != node.id) continue;
      for (size_t gather = 0; gather < manifest_.gathers.size(); ++gather) replay(wave, gather, driver);
    }
    if (auto* write = dynamic_cast<WriteOperator*>(plan_[node].op.get())) {
      for (const std::string& part :
           folder_.results(manifest_.waves, 0, manifest_.waves.size(), part_file(node.id)))
        write->append_part(part);
      write->finish(driver);
    }
    plan_.end_output(node);
  }

 private:
  std::vector<std::string> files_of(size_t wave, const std::string& name) const {
    return folder_.results(manifest_.waves, wave, wave + 1, name);
  }

  static uint64_t total_size(const std::vector<std::string>& paths) {
    uint64_t total = 0;
    for (const std::string& path : paths)
      total += std::filesystem::exists(path) ? std::filesystem::file_size(path) : 0;
    return total;
  }

  void account_for(size_t wave) {
    for (const std::string& path : files_of(wave, kCountsFile)) add_counts(plan_, read_whole_file(path));
    if (counters().input_bytes > settings().max_input) {
      throw Error("the inputs hold more than --max-input allows ({})", format_size(settings().max_input));
    }
    for (size_t task = 0; task < manifest_.waves[wave].tasks; ++task) pass_on_notes(folder_.log(wave, task));
    if (wave + 1 < manifest_.waves.size() && manifest_.waves[wave + 1].stage == 0) {
      const Operator* next = plan_[plan_.node(manifest_.waves[wave + 1].node)].op.get();
      if (const auto* holder = dynamic_cast<const SortingOperator*>(next)) holder->report_findings();
    }
    for (size_t gather = 0; gather < manifest_.gathers.size(); ++gather) {
      gathered_bytes_ += total_size(files_of(wave, gather_file(gather)));
      if (gathered_bytes_ <= options_.max_gather) continue;
      throw Error(
          "{} runs on this machine, and its input is more than --max-gather allows ({}); raise that, or "
          "reduce the records first",
          step_title(plan_.node(manifest_.gathers[gather].node)), format_size(options_.max_gather));
    }
  }

  // Each counts what one task met.
  static void pass_on_notes(const std::string& log) {
    constexpr std::string_view kMark = "wring: note: ";
    const std::string text = std::filesystem::exists(log) ? read_whole_file(log) : "";
    for (size_t at = 0; (at = text.find(kMark, at)) != std::string::npos;) {
      at += kMark.size();
      note(text.substr(at, text.find('\n', at) - at));
    }
  }

  void replay(size_t wave, size_t index, Driver& driver) {
    std::vector<std::string> paths = files_of(wave, gather_file(index));
    std::exception_ptr fault;
    for (size_t task = 0; task < paths.size(); ++task) {
      if (!std::filesystem::exists(fault_file(paths[task]))) continue;
      fault = std::make_exception_ptr(Error("{}", read_whole_file(fault_file(paths[task]))));
      paths.resize(task + 1);
    }
    if (total_size(paths) == 0 && !fault) return;
    const Gather& gather = manifest_.gathers[index];
    const Node& node = plan_.node(gather.node);
    HeldRows rows(Reservation::limit() / 2);
    rows.set_columns(plan_[*node.link(gather.is_other).from].op->schema(), gather.needs);
    import_runs(paths, 0, 1, rows.sorter());
    rows.emit(driver, *plan_[node].port(gather.is_other).inlet, fault);
  }

  Plan& plan_;
  const Manifest& manifest_;
  const ClusterOptions& options_;
  RunFolder folder_;
  uint64_t gathered_bytes_ = 0;
};

}  // namespace

void run_on_cluster(Plan& plan, const Placement& placement, Manifest manifest,
                    const ClusterOptions& options) {
  placement.give_notes();
  manifest.folder = std::filesystem::current_path();
  plan_waves(
      plan,
      options.tasks.value_or(std::clamp<uint64_t>(placement.input_size() / kInputPerTask, 2, kMostTasks)),
      manifest);
  if (manifest.waves.empty()) return plan.run();
  ClusterRun run(plan, manifest, options);
  run.run_tasks();
  plan.run([&](const Node& node, Driver& driver) { run.finish(node, driver); });
}

}  // namespace wring
