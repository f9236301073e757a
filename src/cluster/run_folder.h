// One run's files on the shared file system. An attempt at a task fills a folder of its own and then renames
// it, so a task is done exactly when its folder exists, and attempts that overlap do no harm.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/manifest.h"

namespace wring {

class RunFolder {
 public:
  explicit RunFolder(std::string path) : path_(std::move(path)) {}
  // A new one inside `work`.
  static RunFolder create(const std::string& work);

  const std::string& path() const { return path_; }
  std::string manifest() const { return path_ + "/manifest"; }
  std::string log_prefix(size_t wave) const { return fmt::format("{}/{}-", path_, wave); }
  std::string log(size_t wave, size_t task) const { return fmt::format("{}{}.log", log_prefix(wave), task); }
  std::string result(size_t wave, size_t task) const { return fmt::format("{}{}", log_prefix(wave), task); }
  // Holds the message of a failure that another attempt would only repeat.
  std::string verdict(size_t wave, size_t task) const { return result(wave, task) + ".error"; }

  // The file `name` of every task of the waves from `begin` to `end`, in input order.
  std::vector<std::string> results(const std::vector<Wave>& waves, size_t begin, size_t end,
                                   const std::string& name) const;

  void remove() const;

 private:
  std::string path_;
};

// The files in a task's folder.
inline std::string sorter_file(size_t node, size_t stage) { return fmt::format("sorted-{}-{}", node, stage); }
inline std::string gather_file(size_t gather) { return fmt::format("gathered-{}", gather); }
// The message of the bad data at which the gathered records end, if they do.
inline std::string fault_file(const std::string& gathered) { return gathered + ".fault"; }
inline std::string part_file(size_t node) { return fmt::format("written-{}", node); }
constexpr const char* kCountsFile = "counts";

// A new folder whose name starts with `prefix`.
std::string make_unique_folder(const std::string& prefix);

}  // namespace wring
