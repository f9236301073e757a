// Values as bytes, for another process that runs the same executable.
#pragma once

#include <string>

#include "base/bytes.h"
#include "base/error.h"

namespace wring {

struct Saver {
  std::string bytes;

  template <class T>
  void plain(const T& value) {
    bytes += bytes_of(value);
  }
  void text(const std::string& value) {
    plain(value.size());
    bytes += value;
  }
};

// Takes values back in the order in which they were saved.
class Loader {
 public:
  explicit Loader(std::string_view bytes) : bytes_(bytes) {}

  template <class T>
  T next() {
    return load<T>(take(sizeof(T)).data());
  }
  template <class T>
  void plain(T& value) {
    value = next<T>();
  }
  void text(std::string& value) { value = take(next<size_t>()); }

 private:
  std::string_view take(size_t size) {
    if (bytes_.size() < size) throw Error("a file in the --work folder is cut short");
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }

  std::string_view bytes_;
};

}  // namespace wring
