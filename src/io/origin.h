#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "io/input.h"

namespace wring {

class InputPipe;

// Where an input's stored bytes come from: a file, a pipe, a command or a URL.
class Origin : public std::enable_shared_from_this<Origin> {
 public:
  // Opens a pipe, or starts a command. Throws if a path cannot be read.
  explicit Origin(const InputSpec& spec);
  ~Origin();

  const std::string& name() const { return name_; }
  // Without folders or a URL's query. Empty if there is no such thing.
  const std::string& file_name() const { return file_name_; }
  bool is_pipe() const { return pipe_ != nullptr || !url_.empty(); }

  // Once. The source keeps this object alive.
  std::unique_ptr<ByteSource> open();
  // As Input's.
  void interrupt();

 private:
  class Reader;

  void prepare_path(const InputSpec& spec);

  std::string name_;
  std::string file_name_;
  std::string path_;
  std::string url_;
  std::shared_ptr<InputPipe> pipe_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace wring
