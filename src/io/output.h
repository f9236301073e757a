// Bytes out. Files appear all or nothing; pipes, devices and commands stream.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wring {

struct OutputSpec {
  enum class Kind { path, command };  // The path "-" is standard output.
  Kind kind = Kind::path;
  std::string text;
  std::vector<std::string> environment;  // NAME=VALUE, for a command.
};

// One thread at a time.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
  // No more bytes follow. Never waits for a pipe's reader.
  virtual void close() = 0;
  // True for pipes, devices and commands, whose readers want bytes promptly.
  virtual bool streams() const = 0;
  // Standard output's reader left, and writes are discarded. Any thread may ask.
  virtual bool abandoned() const { return false; }
};

// All outputs of a run. Destroying it uncommitted kills sink commands and leaves no trace of the files.
class Outputs {
 public:
  Outputs();
  ~Outputs();

  // Thread-safe, and never waits. Creates missing folders. Any number of files may be open at once,
  // whatever the descriptor limit. A second opening of one file is a UsageError.
  ByteSink& open(const OutputSpec& spec);

  // Waits for pipes to drain and commands to succeed, then puts every file in place.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wring
