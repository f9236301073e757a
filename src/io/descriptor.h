// File descriptors, and the system calls on them with their retries. `name` is for messages.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace wring {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    other.close();
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }
  // False, with errno set, if the file system reports a delayed write error.
  bool close();

 private:
  int number_ = -1;
};

// Empty, with errno set, on failure. Child processes inherit none of these.
Descriptor open_path(const std::string& path, int flags, mode_t mode = 0);
Descriptor duplicate(int number);

// Keeps a file from getting the number of a closed standard stream, and so its text. Using one still fails.
void reserve_standard_descriptors();

// How many the process may have open.
uint64_t descriptor_limit();

// The descriptor that "/dev/stdout" or "/dev/fd/63" stands for.
std::optional<int> inherited_descriptor(std::string_view path);
// The name by which /proc knows an open file.
std::string proc_path(int number);

// Whether poll() reports anything within the time.
bool poll_one(int number, short events, int milliseconds);

void write_all(int number, std::string_view bytes, std::string_view name);
void write_all_at(int number, uint64_t offset, std::string_view bytes, std::string_view name);
void read_all_at(int number, uint64_t offset, char* out, size_t size, std::string_view name);
// Gives the range's disk space back, where the file system can.
void punch_hole(int number, uint64_t offset, size_t size);

// "cannot VERB NAME: <errno's text>".
[[noreturn]] void throw_cannot(std::string_view verb, std::string_view name);

// A file in `folder` that never shows there for longer than an instant, and cannot be given a name.
Descriptor open_scratch(const std::string& folder);

}  // namespace wring
