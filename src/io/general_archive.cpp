#include "io/general_archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <new>

#include "base/message.h"
#include "base/resident.h"
#include "base/settings.h"
#include "io/lazy_library.h"
#include "io/meter.h"
#include "io/waiting.h"

#define ARCHIVE(function) WRING_LAZY(kArchiveLibrary, archive_##function)

namespace wring {
namespace {

constexpr LazyLibrary kArchiveLibrary = {"libarchive.so.13", "reading an archive"};
constexpr size_t kChunkSize = 128 * kKiB;

using Kind = Container::Kind;

// libarchive converts names to the locale's encoding, and drops those that do not fit.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

std::string_view text_of(const char* text) { return text == nullptr ? "" : text; }

class GeneralArchive final : public Archive {
 public:
  GeneralArchive(std::shared_ptr<ByteSource> in, const Container& format, std::string name);

  size_t read(char* out, size_t capacity) override;
  bool never_waits() const override { return in_->never_waits(); }

 private:
  std::optional<std::string> next_file() override;
  void open();
  std::string_view fetch();
  void check_zip_end();
  void check_end();
  void check_readable() const;
  void check_window(size_t unpacked);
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
  size_t unchecked_ = 0;  // Unpacked since memory was last looked at.
};

GeneralArchive::GeneralArchive(std::shared_ptr<ByteSource> in, const Container& format, std::string name)
    : in_(std::move(in)),
      file_(in_->plain_file()),
      format_(format),
      name_(std::move(name)),
      chunk_(kChunkSize),
      handle_(ARCHIVE(read_new)(), ARCHIVE(read_free)) {
  if (!handle_) throw std::bad_alloc();
  if (format_.kind == Kind::tar) {
    ARCHIVE(read_support_format_tar)(handle_.get());
  } else if (format_.kind == Kind::zip && file_ == nullptr) {
    ARCHIVE(read_support_format_zip_streamable)(handle_.get());
  } else if (format_.kind == Kind::zip) {
    position_ = file_->size() - std::min<uint64_t>(file_->size(), kChunkSize);
    zip_tail_ = fetch();
    check_zip_end();
    ARCHIVE(read_support_format_zip)(handle_.get());
  } else if (file_ != nullptr) {
    constexpr size_t kHeaderSize = 32;
    const std::string_view start = fetch();
    if (start.size() < kHeaderSize) throw_truncated();
    position_ = kHeaderSize + load<uint64_t>(start.data() + 12) + load<uint64_t>(start.data() + 20);
    if (position_ > file_->size()) throw_truncated();
    content_end_ = 0;
    while (!fetch().empty()) {
      if (content_end_ > 0) throw_trailing_bytes();
    }
    ARCHIVE(read_support_format_7zip)(handle_.get());
  } else {
    throw Error(
        "{}: a 7z archive can be read only as a file of its own, not from a pipe or inside another "
        "container; save it to a file first",
        printable(name_));
  }
  position_ = 0;
  input_ended_ = false;
  open();
}

void GeneralArchive::open() {
  ARCHIVE(read_set_callback_data)(handle_.get(), this);
  ARCHIVE(read_set_read_callback)
  (handle_.get(), [](::archive*, void* context, const void** data) -> la_ssize_t {
    auto& self = *static_cast<GeneralArchive*>(context);
    try {
      *data = self.chunk_.data();
      return static_cast<la_ssize_t>(self.fetch().size());
    } catch (...) {
      self.input_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  });
  if (file_ != nullptr) {
    ARCHIVE(read_set_skip_callback)
    (handle_.get(), [](::archive*, void* context, la_int64_t size) {
      auto& self = *static_cast<GeneralArchive*>(context);
      size = std::min<la_int64_t>(size, self.file_->size() - self.position_);
      self.position_ += size;
      return size;
    });
    ARCHIVE(read_set_seek_callback)
    (handle_.get(), [](::archive*, void* context, la_int64_t offset, int from) {
      auto& self = *static_cast<GeneralArchive*>(context);
      const uint64_t origin = from == SEEK_SET ? 0 : (from == SEEK_CUR ? self.position_ : self.file_->size());
      self.position_ = std::min(origin + offset, self.file_->size());
      self.input_ended_ = false;
      return static_cast<la_int64_t>(self.position_);
    });
  }
  if (ARCHIVE(read_open1)(handle_.get()) != ARCHIVE_OK) throw_failure();
}

std::string_view GeneralArchive::fetch() {
  throw_if_unwanted();
  if (file_ != nullptr) {
    chunk_.resize(std::min<uint64_t>(kChunkSize, file_->size() - position_));
    file_->read_at(position_, chunk_.data(), chunk_.size());
  } else {
    chunk_.resize(in_->read(chunk_.data(), kChunkSize));
    // Members that are passed over, and padding, cost as much to decompress as the chosen ones.
    if (position_ > kMiB && position_ - kMiB > settings().max_input) throw_past_max_input(name_);
  }
  const std::string_view bytes = chunk_.view();
  if (const size_t last = bytes.find_last_not_of('\0'); last != std::string_view::npos) {
    content_end_ = position_ + last + 1;
  }
  if (format_.kind == Kind::zip && file_ == nullptr && position_ < content_end_ + kKiB) {
    if (zip_tail_.size() > 4 * kChunkSize) zip_tail_.erase(0, zip_tail_.size() - kChunkSize);
    zip_tail_.append(bytes);
  }
  position_ += bytes.size();
  input_ended_ = bytes.empty();
  return bytes;
}

std::optional<std::string> GeneralArchive::next_file() {
  const Utf8Locale names_in_utf8;
  do {
    const int status = ARCHIVE(read_next_header)(handle_.get(), &entry_);
    if (status == ARCHIVE_EOF && !input_failure_) {
      check_end();
      return std::nullopt;
    }
    // A name that cannot be converted is only a warning, but so is a zip header that contradicts the
    // directory.
    const bool is_about_name =
        status == ARCHIVE_WARN &&
        text_of(ARCHIVE(error_string)(handle_.get())).find("convert") != std::string::npos;
    if (status != ARCHIVE_OK && !is_about_name) throw_failure();
    const char* path = ARCHIVE(entry_pathname)(entry_);
    member_ = path == nullptr ? "unnamed" : path;
  } while (ARCHIVE(entry_filetype)(entry_) != AE_IFREG && ARCHIVE(entry_filetype)(entry_) != AE_IFIFO &&
           ARCHIVE(entry_hardlink)(entry_) == nullptr);
  block_ = {};
  block_offset_ = member_offset_ = 0;
  member_ended_ = false;
  return member_;
}

size_t GeneralArchive::read(char* out, size_t capacity) {
  while (block_.empty() && block_offset_ <= member_offset_) {
    if (member_ended_) return 0;
    if (member_offset_ == 0) check_readable();
    const void* data = nullptr;
    size_t size = 0;
    auto offset = static_cast<la_int64_t>(member_offset_);
    const int status = ARCHIVE(read_data_block)(handle_.get(), &data, &size, &offset);
    if (status < ARCHIVE_OK) throw_failure();
    if (format_.kind != Kind::tar) check_window(size);
    member_ended_ = status == ARCHIVE_EOF;
    block_ = {static_cast<const char*>(data), member_ended_ ? 0 : size};
    block_offset_ = format_.kind == Kind::tar ? offset : 0;
  }
  size_t size = 0;
  if (block_offset_ > member_offset_) {
    size = std::min<uint64_t>(capacity, block_offset_ - member_offset_);
    std::fill_n(out, size, 0);
  } else {
    size = block_.copy(out, capacity);
    block_.remove_prefix(size);
  }
  member_offset_ += size;
  return size;
}

// libarchive does not tell how large a window is, but one becomes resident no faster than it is filled.
void GeneralArchive::check_window(size_t unpacked) {
  constexpr size_t kStep = 2 * kMiB;
  constexpr size_t kOverhead = 21 * kMiB;
  if ((unchecked_ += unpacked) < kStep) return;
  unchecked_ = 0;
  if (resident_memory() <= settings().memory + kOverhead) return;
  throw Error("{}: decompressing this {} data takes more than the budget leaves; raise --memory",
              printable(name_), format_.name);
}

void GeneralArchive::check_readable() const {
  const std::string name = printable(name_ + ":" + member_);
  if (ARCHIVE(entry_is_encrypted)(entry_) != 0) {
    throw Error("{}: the member is encrypted; decrypt it with a command, as in read cmd \"7z e -so ARCHIVE\"",
                name);
  }
  if (text_of(ARCHIVE(format_name)(handle_.get())).find("deflation-64") != std::string::npos) {
    throw Error("{}: the member uses Deflate64, which wring cannot read; use read cmd \"unzip -p ARCHIVE\"",
                name);
  }
  if (const char* target = ARCHIVE(entry_hardlink)(entry_);
      target != nullptr && ARCHIVE(entry_size)(entry_) == 0) {
    throw Error("{}: the member is only a link to {}; choose that one with member=", name, show(target));
  }
}

void GeneralArchive::check_end() {
  const uint64_t end = ARCHIVE(filter_bytes)(handle_.get(), 0);
  if (format_.kind == Kind::tar) {
    // Cut between two members, a tar lacks only the empty block that ends it.
    constexpr uint64_t kBlockSize = 512;
    if (end < ARCHIVE(read_header_position)(handle_.get()) + kBlockSize) throw_truncated();
    do {
      if (content_end_ > end) throw_trailing_bytes();
    } while (!input_ended_ && !fetch().empty());
  } else if (file_ == nullptr) {
    while (!input_ended_) fetch();
    check_zip_end();
  }
}

void GeneralArchive::check_zip_end() {
  constexpr size_t kRecordSize = 22;
  const size_t record = zip_tail_.rfind("PK\5\6");
  if (record == std::string::npos || record + kRecordSize > zip_tail_.size()) throw_truncated();
  const size_t end = record + kRecordSize + load<uint16_t>(zip_tail_.data() + record + kRecordSize - 2);
  if (end > zip_tail_.size()) throw_truncated();
  if (zip_tail_.find_first_not_of('\0', end) != std::string::npos) throw_trailing_bytes();
}

void GeneralArchive::throw_failure() const {
  if (input_failure_) std::rethrow_exception(input_failure_);
  const std::string_view reason = text_of(ARCHIVE(error_string)(handle_.get()));
  if (reason.find("encrypted") != std::string::npos) {
    throw Error(
        "{}: the archive is encrypted; decrypt it with a command, as in read cmd \"7z e -so ARCHIVE\"",
        printable(name_));
  }
  if (input_ended_ && (file_ == nullptr || format_.kind == Kind::tar)) throw_truncated();
  throw Error("{}: the {} archive is damaged, or uses what wring cannot read: {}", printable(name_),
              format_.name, printable(reason.empty() ? "invalid data" : reason.substr(0, reason.find('\n'))));
}

void GeneralArchive::throw_truncated() const {
  throw Error("{}: the {} archive is truncated; it was not copied or written to its end", printable(name_),
              format_.name);
}

void GeneralArchive::throw_trailing_bytes() const {
  throw Error("{}: other bytes follow the end of the {} archive; was something appended to it?",
              printable(name_), format_.name);
}

}  // namespace

std::unique_ptr<Archive> open_general_archive(std::shared_ptr<ByteSource> in, const Container& format,
                                              std::string name) {
  return std::make_unique<GeneralArchive>(std::move(in), format, std::move(name));
}

}  // namespace wring
