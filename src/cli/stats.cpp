#include "cli/stats.h"

#include <sys/resource.h>

#include "base/counters.h"
#include "base/settings.h"
#include "plan/explain.h"

namespace wring {
namespace {

enum class Unit { count, bytes, seconds };

struct Figure {
  const char* name;
  Unit unit;
  uint64_t value;  // Seconds are in millionths.

  std::string exact() const {
    return unit == Unit::seconds ? fmt::format("{:.3f}", static_cast<double>(value) / 1e6)
                                 : std::to_string(value);
  }
  std::string readable() const { return unit == Unit::bytes ? format_size(value) : exact(); }
};

std::vector<Figure> step_figures(const BoundStep& step) {
  const StepStats own = step.op->stats();
  const uint64_t read = step.out.records + own.rejected + own.skipped;
  return {{"records_in", Unit::count, step.input.inlet ? step.meter.records_in.load() : read},
          {"other_in", Unit::count, step.meter.other_records_in},
          {"records_out", Unit::count, step.out.records},
          {"matched", Unit::count, own.matched},
          {"rejected", Unit::count, own.rejected + step.else_out.records},
          {"skipped", Unit::count, own.skipped},
          {"bytes", Unit::bytes, own.bytes},
          {"spilled_bytes", Unit::bytes, own.spilled_bytes},
          {"cpu_seconds", Unit::seconds, static_cast<uint64_t>(step.meter.nanoseconds / 1000)}};
}

std::vector<Figure> run_figures(double seconds) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto micros = [](timeval time) {
    return static_cast<uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec);
  };
  const auto count = [](long value) { return static_cast<uint64_t>(value); };
  constexpr uint64_t kDiskBlock = 512;
  return {{"real_seconds", Unit::seconds, static_cast<uint64_t>(seconds * 1e6)},
          {"user_seconds", Unit::seconds, micros(usage.ru_utime)},
          {"system_seconds", Unit::seconds, micros(usage.ru_stime)},
          {"threads", Unit::count, worker_count()},
          {"memory_budget_bytes", Unit::bytes, settings().memory},
          {"peak_memory_bytes", Unit::bytes, count(usage.ru_maxrss) * kKiB},
          {"minor_page_faults", Unit::count, count(usage.ru_minflt)},
          {"major_page_faults", Unit::count, count(usage.ru_majflt)},
          {"context_switches", Unit::count, count(usage.ru_nvcsw + usage.ru_nivcsw)},
          {"read_bytes", Unit::bytes, counters().stored_bytes_read},
          {"decompressed_bytes", Unit::bytes, counters().input_bytes},
          {"written_bytes", Unit::bytes, counters().output_bytes},
          {"spilled_bytes", Unit::bytes, counters().spilled_bytes},
          {"disk_read_bytes", Unit::bytes, count(usage.ru_inblock) * kDiskBlock},
          {"disk_written_bytes", Unit::bytes, count(usage.ru_oublock) * kDiskBlock}};
}

std::string json_members(const std::vector<Figure>& figures) {
  std::string text;
  for (const Figure& figure : figures)
    text += fmt::format("{}\"{}\": {}", text.empty() ? "" : ", ", figure.name, figure.exact());
  return text;
}

// A title has no control characters or invalid bytes left to escape.
std::string json_title(const Node& node) {
  std::string text;
  for (const char c : step_title(node)) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return text;
}

}  // namespace

std::string stats_text(const Plan& plan, double seconds) {
  std::vector<std::vector<Figure>> rows;
  for (const Node* node : plan.order()) rows.push_back(step_figures(plan[*node]));
  std::vector<std::string> lines(rows.size() + 1);
  for (size_t column = 0; column < rows[0].size(); ++column) {
    const std::string_view name = rows[0][column].name;
    size_t width = name.size();
    bool is_used = name.starts_with("records");
    for (const std::vector<Figure>& row : rows) {
      width = std::max(width, row[column].readable().size());
      is_used = is_used || row[column].value > 0;
    }
    if (!is_used) continue;
    lines[0] += fmt::format("{:>{}}  ", name, width);
    for (size_t i = 0; i < rows.size(); ++i)
      lines[i + 1] += fmt::format("{:>{}}  ", rows[i][column].readable(), width);
  }
  std::string text = lines[0] + "step\n";
  for (size_t i = 0; i < rows.size(); ++i) text += lines[i + 1] + step_title(*plan.order()[i]) + "\n";
  text += "\n";
  for (const Figure& figure : run_figures(seconds))
    text += fmt::format("{:<20}{:>10}\n", figure.name, figure.readable());
  return text;
}

std::string stats_json(const Plan& plan, double seconds) {
  std::string steps;
  for (const Node* node : plan.order()) {
    steps += fmt::format("{}    {{\"step\": \"{}\", {}}}", steps.empty() ? "" : ",\n", json_title(*node),
                         json_members(step_figures(plan[*node])));
  }
  return fmt::format("{{\n  \"steps\": [\n{}\n  ],\n  \"run\": {{{}}}\n}}\n", steps,
                     json_members(run_figures(seconds)));
}

}  // namespace wring
