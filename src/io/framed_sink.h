#pragma once

#include <utility>

#include "io/output.h"

namespace wring {

// Passes everything on. Subclasses add what their format needs around the bytes.
class FramedSink : public ByteSink {
 public:
  explicit FramedSink(ByteSink& sink) : sink_(sink) {}

  void write(std::string_view bytes) override { sink_.write(bytes); }
  void close() final {
    if (std::exchange(closed_, true)) return;
    write_end();
    sink_.close();
  }
  bool streams() const final { return sink_.streams(); }
  bool abandoned() const final { return sink_.abandoned(); }

 private:
  virtual void write_end() {}

  ByteSink& sink_;
  bool closed_ = false;
};

}  // namespace wring
