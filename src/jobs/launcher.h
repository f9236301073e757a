// Where a queue's jobs run. Destroying a launcher, or a fatal signal, stops those that still do.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace wring {

struct Launch {
  size_t job;
  std::vector<std::string> words;
  int log;  // Open for appending until the job has ended.
  std::string log_path;
};

struct Ending {
  size_t job;
  int exit;
};

class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual void start(Launch launch) = 0;
  // The jobs that have ended since the last call. Waits a moment at most if there are none.
  virtual std::vector<Ending> wait() = 0;
  // The name under which Slurm knows these jobs, if it runs them.
  virtual std::string slurm_name() const { return {}; }
};

// At most `slots` jobs may run at once.
std::unique_ptr<Launcher> make_local_launcher(size_t slots);
// Every node must see `work_folder`.
std::unique_ptr<Launcher> make_slurm_launcher(const std::string& work_folder,
                                              const std::string& sbatch_words);

}  // namespace wring
