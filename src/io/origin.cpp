#include "io/origin.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/counters.h"
#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "base/status_line.h"
#include "io/input_pipe.h"
#include "io/meter.h"
#include "io/url.h"

namespace wring {
namespace {

std::optional<int> inherited_input(const std::string& path) {
  return path == "-" ? STDIN_FILENO : inherited_descriptor(path);
}

Descriptor open_for_reading(const std::string& path, const std::string& name) {
  const std::optional<int> inherited = inherited_input(path);
  Descriptor descriptor = inherited ? duplicate(*inherited) : open_path(path, O_RDONLY | O_NONBLOCK);
  if (!descriptor) throw_cannot("read", name);
  if (inherited && isatty(*inherited) != 0) end_status();
  return descriptor;
}

// From the descriptor's position, as a shell may hand over a file that is partly read.
class RegularFile final : public ByteSource, PlainFile {
 public:
  RegularFile(Descriptor descriptor, std::string name)
      : descriptor_(std::move(descriptor)), name_(std::move(name)) {
    struct stat status = {};
    if (fstat(descriptor_.get(), &status) != 0) throw_cannot("read", name_);
    start_ = std::clamp<off_t>(lseek(descriptor_.get(), 0, SEEK_CUR), 0, status.st_size);
    size_ = status.st_size - start_;
    // Files in /proc and /sys only pretend to have a size.
    size_is_true_ = status.st_blocks > 0 || status.st_size > static_cast<off_t>(4 * kKiB);
  }

  size_t read(char* out, size_t capacity) override {
    if (!size_is_true_) {
      const ssize_t size = ::read(descriptor_.get(), out, capacity);
      if (size < 0) throw_cannot("read", name_);
      return size;
    }
    const size_t size = std::min<uint64_t>(capacity, size_ - position_);
    read_at(position_, out, size);
    position_ += size;
    return size;
  }
  bool never_waits() const override { return true; }
  const PlainFile* plain_file() const override { return size_is_true_ ? this : nullptr; }

 private:
  uint64_t size() const override { return size_; }
  void read_at(uint64_t offset, char* out, size_t size) const override {
    read_all_at(descriptor_.get(), start_ + offset, out, size, name_);
  }

  Descriptor descriptor_;
  std::string name_;
  uint64_t start_ = 0;
  uint64_t size_ = 0;
  uint64_t position_ = 0;
  bool size_is_true_ = false;
};

}  // namespace

// Reads the origin's pipe, or else `source`.
class Origin::Reader final : public ByteSource {
 public:
  Reader(std::shared_ptr<Origin> origin, std::unique_ptr<ByteSource> source)
      : origin_(std::move(origin)), source_(std::move(source)) {}

  size_t read(char* out, size_t capacity) override {
    if (origin_->interrupted_) throw Cancelled();
    return source_ ? source_->read(out, capacity) : origin_->pipe_->read(out, capacity);
  }
  bool ready() override { return source_ ? source_->ready() : origin_->pipe_->ready(); }
  bool never_waits() const override { return source_ && source_->never_waits(); }
  const PlainFile* plain_file() const override { return source_ ? source_->plain_file() : nullptr; }

 private:
  std::shared_ptr<Origin> origin_;
  std::unique_ptr<ByteSource> source_;
};

Origin::Origin(const InputSpec& spec) {
  if (spec.kind == InputSpec::Kind::command) {
    name_ = Child::describe(spec.text);
    auto child = std::make_unique<Child>(Child::Role::source, spec.text, spec.environment);
    Descriptor descriptor = child->take_pipe();
    pipe_ = InputPipe::adopt(std::move(descriptor), name_, std::move(child));
  } else if (is_url(spec.text)) {
    url_ = spec.text;
    name_ = without_password(url_);
    file_name_ = name_.substr(0, name_.find_first_of("?#"));
  } else {
    name_ = spec.text == "-" ? "standard input" : spec.text;
    file_name_ = spec.text == "-" ? "" : spec.text;
    prepare_path(spec);
  }
  file_name_.erase(0, file_name_.rfind('/') + 1);
  if (is_pipe()) counters().input_size_unknown = true;
}

Origin::~Origin() { interrupt(); }

void Origin::prepare_path(const InputSpec& spec) {
  const std::string& path = spec.text;
  struct stat status = {};
  const std::optional<int> inherited = inherited_input(path);
  if ((inherited ? fstat(*inherited, &status) : stat(path.c_str(), &status)) != 0)
    throw_cannot("read", name_);
  if (S_ISDIR(status.st_mode) && !inherited) {
    throw Error("cannot read {}: it is a folder; name the files in it, as in {}", printable(name_),
                show(path + (path.ends_with('/') ? "*.csv" : "/*.csv")));
  }
  if (S_ISREG(status.st_mode)) {
    path_ = path;
    if (!spec.is_counted) counters().stored_bytes_expected += status.st_size;
  } else {
    pipe_ = InputPipe::adopt(open_for_reading(path, name_), name_);
  }
}

std::unique_ptr<ByteSource> Origin::open() {
  std::unique_ptr<ByteSource> source;
  if (!url_.empty()) {
    source = download(url_, interrupted_);
  } else if (!pipe_) {
    source = std::make_unique<RegularFile>(open_for_reading(path_, name_), name_);
  }
  return count_stored_bytes(std::make_unique<Reader>(shared_from_this(), std::move(source)));
}

void Origin::interrupt() {
  if (!interrupted_.exchange(true) && pipe_) pipe_->abandon();
}

}  // namespace wring
