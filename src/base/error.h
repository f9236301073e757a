// Every failure is an exception. Its type decides the exit status; its text is the whole message,
// without the leading "wring: ".
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace wring {

// The data or the system failed: status 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

// The command line is wrong: status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Byte offsets into the program's text.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// The program is wrong: status 2, shown with a caret under `span`.
class ProgramError : public UsageError {
 public:
  template <class... Args>
  ProgramError(Span where, fmt::format_string<Args...> text, Args&&... args)
      : UsageError(text, std::forward<Args>(args)...), span(where) {}
  Span span;
};

// A value in `row` of the current batch is bad. The step that catches it adds the file and line.
class RowError : public Error {
 public:
  template <class... Args>
  RowError(size_t bad_row, fmt::format_string<Args...> text, Args&&... args)
      : Error(text, std::forward<Args>(args)...), row(bad_row) {}
  size_t row;
};

// Unwinds a thread whose work is no longer wanted. Never shown.
class Cancelled : public std::exception {};

// "WHAT: <errno's text>".
[[noreturn]] void throw_errno(const std::string& what);

// Once the run has failed, every wait in every thread ends soon by throwing Cancelled.
void cancel_run();
void throw_if_cancelled();

}  // namespace wring
