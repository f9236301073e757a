#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "io/container.h"

struct archive;
struct archive_entry;

namespace wring {

// A zip, tar or 7z archive, through libarchive, with the checks for truncation and trailing bytes that it
// lacks.
class Archive {
 public:
  // Seeks if `in` has a plain file. `name` is for messages.
  Archive(std::shared_ptr<ByteSource> in, const Container& format, std::string name);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  // Moves to the next member that holds data. After the last, checks the rest of the input.
  std::optional<std::string> next_member();
  // The current member's bytes, as ByteSource's.
  size_t read(char* out, size_t capacity);

  bool never_waits() const { return in_->never_waits(); }

 private:
  void open();
  std::string_view fetch();
  void check_zip_end();
  void check_end();
  void check_readable() const;
  [[noreturn]] void throw_failure() const;
  [[noreturn]] void throw_truncated() const;
  [[noreturn]] void throw_trailing_bytes() const;

  std::shared_ptr<ByteSource> in_;
  const PlainFile* file_;
  const Container& format_;
  std::string name_;

  Buffer chunk_;
  uint64_t position_ = 0;
  uint64_t content_end_ = 0;  // Just after the last byte fetched that was not zero.
  std::string zip_tail_;
  bool input_ended_ = false;
  std::exception_ptr input_failure_;  // Exceptions cannot pass through libarchive.

  std::unique_ptr<::archive, int (*)(::archive*)> handle_;
  archive_entry* entry_ = nullptr;
  std::string member_;
  std::string_view block_;
  uint64_t block_offset_ = 0;  // Past `member_offset_` in a hole of a sparse member.
  uint64_t member_offset_ = 0;
  bool member_ended_ = false;
};

}  // namespace wring
