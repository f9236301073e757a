#pragma once

#include <thread>

namespace wring {

// While it lives, shows how much of the input has been read, how fast, and how long the rest will take.
class Progress {
 public:
  // Unless `forced`, it shows only on a terminal, and only after a second.
  explicit Progress(bool forced);

 private:
  std::jthread thread_;
};

}  // namespace wring
