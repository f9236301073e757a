#include "cluster/run_folder.h"

#include <cstdlib>
#include <filesystem>

#include "base/message.h"
#include "io/descriptor.h"

namespace wring {

std::string make_unique_folder(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw_cannot("create", path);
  return path;
}

RunFolder RunFolder::create(const std::string& work) {
  std::error_code problem;
  std::filesystem::create_directories(work, problem);
  if (problem) throw Error("cannot create the --work folder {}: {}", printable(work), problem.message());
  return RunFolder(make_unique_folder(std::filesystem::absolute(work) / "wring-"));
}

std::vector<std::string> RunFolder::results(const std::vector<Wave>& waves, size_t begin, size_t end,
                                            const std::string& name) const {
  std::vector<std::string> paths;
  for (size_t wave = begin; wave < end; ++wave) {
    for (size_t task = 0; task < waves[wave].tasks; ++task) paths.push_back(result(wave, task) + "/" + name);
  }
  return paths;
}

void RunFolder::remove() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace wring
