// A task binds the distributed part of the program, runs one pass over its share of the records, and saves
// whatever the pass left in sorters, writes and gathers.
#include "cluster/task.h"

#include <unistd.h>

#include <cstdio>

#include "cluster/counts.h"
#include "exec/held_fault.h"
#include "exec/held_rows.h"
#include "exec/ordinal.h"
#include "exec/shared_run.h"
#include "exec/sorting_operator.h"
#include "io/descriptor.h"
#include "io/whole_file.h"
#include "steps/write.h"

namespace wring {
namespace {

class Gatherer final : public Consumer {
 public:
  Gatherer(const Schema& schema, const Needs& needs, size_t memory) : rows(memory) {
    rows.set_columns(schema, needs);
  }

  void consume(const Batch& batch, Worker& worker) override {
    const OrdinalKeys ordinals(ordinals_.count(batch, worker));
    rows.add(fault.admit(batch), nullptr, ordinals.fields(batch.size, worker.arena), worker);
  }
  bool wants_more() const override { return !fault.has_come(); }

  HeldRows rows;
  HeldFault fault;

 private:
  OrdinalCounter ordinals_;
};

class Task {
 public:
  Task(const RunFolder& folder, const Manifest& manifest, size_t wave, size_t task, std::string into)
      : folder_(folder),
        manifest_(manifest),
        wave_(wave),
        task_(task),
        into_(std::move(into) + "/"),
        plan_(build_graph(manifest.program, manifest.invocation), false),
        driver_(pass_number()) {}

  void run() {
    bind();
    run_pass();
    save();
    outputs_.commit();
  }

 private:
  // Passes are numbered across the run, so that ordinals keep the order of the whole input.
  uint64_t pass_number() const {
    uint64_t earlier = task_;
    for (size_t wave = 0; wave < wave_; ++wave) earlier += manifest_.waves[wave].tasks;
    return earlier;
  }

  void bind() {
    for (Node* node : plan_.order()) node->distributed = manifest_.distributed[node->id];
    for (const Gather& gather : manifest_.gathers)
      plan_[plan_.node(gather.node)].port(gather.is_other).needs = gather.needs;
    plan_.open_distributed(manifest_.gathers.size());
    for (const Gather& gather : manifest_.gathers) {
      const Node& node = plan_.node(gather.node);
      Gatherer& gatherer = gatherers_.emplace_back(plan_[*node.link(gather.is_other).from].op->schema(),
                                                   gather.needs, plan_.memory_share());
      if (node.step.head) gatherer.rows.sorter().keep_per_group(*node.step.head);
      plan_[node].port(gather.is_other).inlet->attach(gatherer);
    }
    for (const Node* node : plan_.order()) {
      if (auto* write = dynamic_cast<WriteOperator*>(plan_[*node].op.get())) {
        write->write_part(outputs_.open({.text = into_ + part_file(node->id), .environment = {}}));
      }
    }
  }

  void run_pass() {
    const Wave& wave = manifest_.waves[wave_];
    Operator& op = *plan_[plan_.node(wave.node)].op;
    if (auto* read = dynamic_cast<ReadOperator*>(&op)) {
      read->read_only(wave.parts[task_]);
      return read->finish(driver_);
    }
    const SortingOperator::Stage stage = dynamic_cast<SortingOperator&>(op).stages()[wave.stage];
    import_runs(folder_.results(manifest_.waves, 0, wave_, sorter_file(wave.node, wave.stage)), task_,
                wave.tasks, *stage.input);
    stage.run(driver_);
  }

  void save() {
    for (size_t later = wave_ + 1; later < manifest_.waves.size(); ++later) {
      const Wave& wave = manifest_.waves[later];
      auto* op = dynamic_cast<SortingOperator*>(plan_[plan_.node(wave.node)].op.get());
      if (op == nullptr) continue;
      if (wave.stage == 0) op->flush();
      export_run(*op->stages()[wave.stage].input, outputs_, into_ + sorter_file(wave.node, wave.stage));
    }
    for (size_t i = 0; i < gatherers_.size(); ++i) {
      export_run(gatherers_[i].rows.sorter(), outputs_, into_ + gather_file(i));
      try {
        if (gatherers_[i].fault.has_come()) std::rethrow_exception(gatherers_[i].fault.get());
      } catch (const Error& fault) {
        write_whole_file(outputs_, fault_file(into_ + gather_file(i)), fault.what());
      }
    }
    for (const Node* node : plan_.order()) {
      if (node->distributed && node->step.writes) plan_[*node].op->finish(driver_);
    }
    write_whole_file(outputs_, into_ + kCountsFile, save_counts(plan_));
  }

  const RunFolder& folder_;
  const Manifest& manifest_;
  size_t wave_;
  size_t task_;
  std::string into_;
  Outputs outputs_;
  Plan plan_;
  std::deque<Gatherer> gatherers_;
  Driver driver_;
};

}  // namespace

void run_task(const RunFolder& folder, const Manifest& manifest, size_t wave, size_t task) {
  if (wave >= manifest.waves.size() || task >= manifest.waves[wave].tasks)
    throw UsageError("this run has no such task");
  const std::string result = folder.result(wave, task);
  const auto is_done = [&] { return access(result.c_str(), F_OK) == 0; };
  if (is_done()) return;
  if (chdir(manifest.folder.c_str()) != 0) throw_cannot("enter", manifest.folder);
  const std::string attempt = make_unique_folder(result + ".attempt-");
  try {
    Task(folder, manifest, wave, task, attempt).run();
  } catch (const Error& error) {
    write_whole_file(folder.verdict(wave, task), error.what());
    throw;
  }
  if (std::rename(attempt.c_str(), result.c_str()) != 0 && !is_done()) throw_cannot("create", result);
}

}  // namespace wring
