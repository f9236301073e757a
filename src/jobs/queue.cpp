#include "jobs/queue.h"

#include <xxhash.h>

#include <algorithm>
#include <unordered_map>

#include "base/message.h"
#include "exec/turnstile.h"
#include "steps/read.h"

namespace wring {
namespace {

struct Table : Consumer {
  Schema schema;
  std::vector<std::vector<std::string>> records;
  std::vector<Place> places;
  Turnstile turnstile;

  void consume(const Batch& batch, Worker& worker) override {
    worker.report_fault(batch);
    in_order(turnstile, batch, [&] {
      const size_t first = records.size();
      records.resize(first + batch.size);
      for (size_t column = 0; column < schema.size(); ++column) {
        const Field* fields = batch.fields(column, worker.arena);
        for (size_t row = 0; row < batch.size; ++row) records[first + row].emplace_back(fields[row].view());
      }
      for (size_t row = 0; row < batch.size; ++row) places.push_back(batch.place(row));
    });
  }
};

void read_table(const std::string& path, const std::string& options, Table& table) try {
  Outputs no_outputs;
  const Invocation invocation{{}, {path}, {}};
  std::vector<Statement> statements = parse_program("read " + options, invocation.parameters);
  if (statements.size() != 1 || statements[0].steps.size() != 1) {
    throw UsageError("--read takes only the options of read, such as 'delimiter=\",\" skip=0'");
  }
  Parser& parser = statements[0].steps[0];
  parser.expect("read");
  const Step step = parse_read(parser, invocation);
  if (step.open) step.open(&no_outputs);
  const std::unique_ptr<Operator> reader = step.bind({{}, {}, holder_share(1)});
  table.schema = reader->schema();
  reader->prune({std::vector<bool>(table.schema.size(), true), true});
  reader->connect(table, table);
  Driver driver;
  reader->finish(driver);
} catch (const ProgramError& error) {
  throw UsageError("{}", render(error, "read " + options, ""));
}

std::string digest(const std::vector<std::string>& texts, std::string bytes = {}) {
  for (const std::string& text : texts) bytes.append(std::to_string(text.size())).append(":").append(text);
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// A job without a name is known by its values, not its position, so that adding a record reruns no other.
void add_fingerprints(Queue& queue, const std::vector<std::string>& recipe) {
  const std::string common = digest(queue.columns, digest(recipe));
  std::unordered_map<std::string, size_t> repeats;
  for (Job& job : queue.jobs) {
    job.fingerprint = digest(job.values, common);
    const size_t earlier = repeats[job.fingerprint]++;
    if (earlier > 0) job.fingerprint = digest({job.fingerprint, std::to_string(earlier)});
  }
}

void link_jobs(std::vector<Job>& jobs, std::optional<size_t> after_column, const std::vector<Place>& places) {
  std::unordered_map<std::string_view, size_t> by_name;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (by_name.emplace(jobs[i].name, i).second) continue;
    throw UsageError("{}a second job is named {}; give each its own name", place_prefix(places[i]),
                     show(jobs[i].name));
  }
  for (size_t i = 0; after_column && i < jobs.size(); ++i) {
    const std::string_view names = jobs[i].values[*after_column];
    for (size_t start = 0, end = 0; (start = names.find_first_not_of(' ', end)) != std::string_view::npos;) {
      end = names.find(' ', start);
      const std::string_view name = names.substr(start, end - start);
      const auto found = by_name.find(name);
      if (found == by_name.end()) {
        std::vector<std::string> known(jobs.size());
        std::ranges::transform(jobs, known.begin(), &Job::name);
        throw UsageError("{}column after: no job is named {}{}", place_prefix(places[i]), show(name),
                         suggest(name, known));
      }
      jobs[i].after.push_back(found->second);
      jobs[found->second].dependents.push_back(i);
    }
  }
}

void refuse_cycles(const std::vector<Job>& jobs, const std::vector<Place>& places) {
  std::vector<size_t> unmet(jobs.size());
  std::vector<size_t> startable;
  for (size_t i = 0; i < jobs.size(); ++i) {
    unmet[i] = jobs[i].after.size();
    if (unmet[i] == 0) startable.push_back(i);
  }
  for (size_t i = 0; i < startable.size(); ++i) {
    for (const size_t dependent : jobs[startable[i]].dependents) {
      if (--unmet[dependent] == 0) startable.push_back(dependent);
    }
  }
  if (startable.size() == jobs.size()) return;

  // Each job that is left waits for another that is left, so following them leads into a cycle.
  const auto next = [&](size_t job) {
    return *std::ranges::find_if(jobs[job].after, [&](size_t other) { return unmet[other] > 0; });
  };
  size_t start = std::ranges::find_if(unmet, [](size_t count) { return count > 0; }) - unmet.begin();
  for (std::vector<bool> seen(jobs.size()); !seen[start]; start = next(start)) seen[start] = true;
  constexpr size_t kLongestShown = 300;
  std::string cycle = show(jobs[start].name);
  size_t job = start;
  do {
    job = next(job);
    cycle += cycle.size() > kLongestShown ? " after ..." : " after " + show(jobs[job].name);
  } while (job != start && !cycle.ends_with("..."));
  throw UsageError("{}column after has a cycle, so these jobs could never start: {}",
                   place_prefix(places[start]), cycle);
}

}  // namespace

Parameters Queue::parameters(const Job& job) const {
  Parameters result;
  for (size_t i = 0; i < columns.size(); ++i) result[columns[i]] = job.values[i];
  return result;
}

std::string Queue::fill(std::string_view word, const Job& job) const {
  std::string filled;
  for (size_t brace = 0; (brace = word.find('{')) != std::string_view::npos;) {
    filled += word.substr(0, brace);
    word.remove_prefix(brace + 1);
    const auto column = std::ranges::find_if(columns, [&](const std::string& name) {
      return word.starts_with(name) && word.substr(name.size()).starts_with('}');
    });
    if (column == columns.end()) {
      filled += '{';
    } else {
      filled += job.values[column - columns.begin()];
      word.remove_prefix(column->size() + 1);
    }
  }
  return filled.append(word);
}

Queue read_queue(const std::string& path, const std::string& read_options,
                 const std::vector<std::string>& recipe) {
  Table table;
  read_table(path, read_options, table);
  Queue queue{table.schema.names(), {}};
  const std::optional<size_t> name_column = table.schema.find("job");
  for (std::vector<std::string>& values : table.records) {
    const size_t index = queue.jobs.size();
    for (size_t column = 0; column < values.size(); ++column) {
      if (values[column].find('\0') == std::string::npos) continue;
      throw Error("{}column {}: {} holds a NUL byte, which no argument can; scrub it",
                  place_prefix(table.places[index]), printable(queue.columns[column]), show(values[column]));
    }
    const bool named = name_column && !values[*name_column].empty();
    queue.jobs.push_back({named ? values[*name_column] : std::to_string(index + 1), std::move(values)});
  }
  link_jobs(queue.jobs, table.schema.find("after"), table.places);
  refuse_cycles(queue.jobs, table.places);
  add_fingerprints(queue, recipe);
  return queue;
}

}  // namespace wring
