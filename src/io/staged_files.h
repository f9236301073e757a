#pragma once

#include <sys/stat.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/output.h"
#include "io/signals.h"

namespace wring {

// Output files that have no name, and no folder, until all of them are complete, so that even SIGKILL leaves
// nothing. The first ones get a descriptor each. The rest share one scratch file, and are copied out of it.
// One thread at a time, though each file's sink may have a thread of its own.
class StagedFiles {
 public:
  StagedFiles();
  // Unless committed, removes every trace.
  ~StagedFiles();

  // `path` is absolute and has no links in it. `old` describes the file that is there now.
  ByteSink& add(const std::string& name, const std::string& path, const std::optional<struct stat>& old);

  // Whatever may fail or take long, and can be done unseen.
  void prepare();
  // Puts all in place, or else none.
  void commit();

 private:
  class File;
  class Overflow;

  std::string next_temporary_name(const std::string& folder);
  void make_folders(const std::string& folder);
  void undo();

  std::deque<std::unique_ptr<File>> files_;
  std::map<dev_t, std::unique_ptr<Overflow>> overflows_;
  std::vector<std::string> made_folders_;
  size_t descriptors_left_;
  uint64_t name_counter_;
  std::optional<OnSignal> on_signal_;
};

}  // namespace wring
