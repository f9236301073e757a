#include "io/zip_file.h"

#include <isa-l/crc.h>
#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "base/message.h"
#include "base/settings.h"
#include "io/decompress.h"

namespace wring {
namespace {

using namespace std::string_view_literals;

constexpr uint32_t kSeeZip64 = 0xFFFFFFFF;

struct Entry {
  std::string name;
  bool is_deflated = false;
  uint32_t checksum = 0;
  uint64_t size = 0;
  uint64_t stored_size = 0;
  uint64_t offset = 0;
};

// Reads as zeros past the end.
template <class T>
T field(std::string_view record, size_t offset) {
  return offset + sizeof(T) <= record.size() ? load<T>(record.data() + offset) : 0;
}

std::string read_range(const PlainFile& file, uint64_t offset, size_t size) {
  std::string bytes(offset > file.size() ? 0 : std::min<uint64_t>(size, file.size() - offset), 0);
  file.read_at(offset, bytes.data(), bytes.size());
  return bytes;
}

std::optional<std::string> read_directory(const PlainFile& file) {
  constexpr size_t kEndSize = 22;
  constexpr size_t kLocatorSize = 20;
  constexpr size_t kLargestDirectory = 2 * kMiB;
  const uint64_t tail_offset = file.size() - std::min<uint64_t>(file.size(), 4 * kKiB);
  const std::string tail = read_range(file, tail_offset, 4 * kKiB);
  const size_t at = tail.rfind("PK\5\6");
  if (at == std::string::npos || at + kEndSize + field<uint16_t>(tail, at + 20) != tail.size())
    return std::nullopt;
  uint64_t end = tail_offset + at;
  uint64_t size = field<uint32_t>(tail, at + 12);
  uint64_t offset = field<uint32_t>(tail, at + 16);
  if (at >= kLocatorSize && tail.compare(at - kLocatorSize, 4, "PK\6\7") == 0) {
    end = field<uint64_t>(tail, at - kLocatorSize + 8);
    const std::string zip64_end = read_range(file, end, 56);
    size = field<uint64_t>(zip64_end, 40);
    offset = field<uint64_t>(zip64_end, 48);
  }
  const bool is_split = field<uint32_t>(tail, at + 4) != 0;
  if (is_split || size > kLargestDirectory || offset + size != end) return std::nullopt;
  return read_range(file, offset, size);
}

// False if there is one that only libarchive knows what to do with.
bool apply_extra_fields(std::string_view extra, Entry& entry) {
  constexpr uint16_t kZip64 = 1;
  constexpr uint16_t kUnicodeName = 0x7075;
  for (size_t at = 0; at < extra.size(); at += 4 + field<uint16_t>(extra, at + 2)) {
    const auto id = field<uint16_t>(extra, at);
    if (id == kUnicodeName) return false;
    size_t next = at + 4;
    for (uint64_t* value : {&entry.size, &entry.stored_size, &entry.offset}) {
      if (id != kZip64 || *value != kSeeZip64) continue;
      *value = field<uint64_t>(extra, next);
      next += sizeof *value;
    }
  }
  return true;
}

std::optional<std::vector<Entry>> parse_directory(std::string_view directory) {
  constexpr size_t kFixedSize = 46;
  constexpr uint16_t kEncrypted = 1;
  constexpr uint16_t kDeflate = 8;
  constexpr char kUnix = 3;
  std::vector<Entry> entries;
  while (!directory.empty()) {
    const size_t name_size = field<uint16_t>(directory, 28);
    const size_t extra_size = field<uint16_t>(directory, 30);
    const size_t size = kFixedSize + name_size + extra_size + field<uint16_t>(directory, 32);
    const auto method = field<uint16_t>(directory, 10);
    if (!directory.starts_with("PK\1\2") || size > directory.size() ||
        (field<uint16_t>(directory, 8) & kEncrypted) != 0 || (method != 0 && method != kDeflate)) {
      return std::nullopt;
    }
    Entry entry = {std::string(directory.substr(kFixedSize, name_size)),
                   method == kDeflate,
                   field<uint32_t>(directory, 16),
                   field<uint32_t>(directory, 24),
                   field<uint32_t>(directory, 20),
                   field<uint32_t>(directory, 42)};
    if (entry.name.find_first_of("\\\0"sv) != std::string::npos ||
        !apply_extra_fields(directory.substr(kFixedSize + name_size, extra_size), entry)) {
      return std::nullopt;
    }
    const mode_t mode = directory[5] == kUnix ? field<uint16_t>(directory, 40) : 0;
    if (!S_ISLNK(mode) && !S_ISDIR(mode)) entries.push_back(std::move(entry));
    directory.remove_prefix(size);
  }
  return entries;
}

// A range of a file, between two strings.
class Excerpt final : public ByteSource {
 public:
  Excerpt(const PlainFile& file, uint64_t offset, uint64_t size, std::string_view before,
          std::string_view after)
      : file_(file), offset_(offset), left_(size), before_(before), after_(after) {}

  size_t read(char* out, size_t capacity) override {
    if (!before_.empty() || left_ == 0) {
      std::string& text = before_.empty() ? after_ : before_;
      const size_t size = text.copy(out, capacity);
      text.erase(0, size);
      return size;
    }
    const size_t size = std::min<uint64_t>(capacity, left_);
    file_.read_at(offset_, out, size);
    offset_ += size;
    left_ -= size;
    return size;
  }
  bool never_waits() const override { return true; }

 private:
  const PlainFile& file_;
  uint64_t offset_;
  uint64_t left_;
  std::string before_;
  std::string after_;
};

class OrdinaryZip final : public Archive {
 public:
  OrdinaryZip(std::shared_ptr<ByteSource> in, std::string name, std::vector<Entry> entries)
      : in_(std::move(in)), file_(*in_->plain_file()), name_(std::move(name)), entries_(std::move(entries)) {
    // As a pipe would deliver them.
    std::ranges::stable_sort(entries_, {}, &Entry::offset);
  }

  size_t read(char* out, size_t capacity) override {
    const Entry& entry = entries_[next_ - 1];
    if (!bytes_) open(entry);
    const size_t size = bytes_->read(out, capacity);
    if (entry.is_deflated) return size;
    checksum_ = crc32_gzip_refl(checksum_, reinterpret_cast<unsigned char*>(out), size);
    if (size == 0 && checksum_ != entry.checksum) throw_damaged(entry, "wrong checksum");
    return size;
  }
  bool never_waits() const override { return true; }

 private:
  std::optional<std::string> next_file() override {
    bytes_.reset();
    return next_ < entries_.size() ? std::optional(entries_[next_++].name) : std::nullopt;
  }

  void open(const Entry& entry) {
    constexpr size_t kHeaderSize = 30;
    const std::string header = read_range(file_, entry.offset, kHeaderSize);
    const uint64_t start =
        entry.offset + kHeaderSize + field<uint16_t>(header, 26) + field<uint16_t>(header, 28);
    if (!header.starts_with("PK\3\4") || start > file_.size() || entry.stored_size > file_.size() - start) {
      throw_damaged(entry, "invalid header");
    }
    checksum_ = 0;
    if (!entry.is_deflated) {
      bytes_ = std::make_unique<Excerpt>(file_, start, entry.stored_size, "", "");
      return;
    }
    // Between gzip's header and trailer, the member is gzip.
    char trailer[8];
    store(store(trailer, entry.checksum), static_cast<uint32_t>(entry.size));
    auto gzip = std::make_unique<Lookahead>(
        std::make_unique<Excerpt>(file_, start, entry.stored_size, "\x1f\x8b\x08\0\0\0\0\0\0\0"sv,
                                  std::string_view(trailer, sizeof trailer)));
    codec_ = *sniff(*gzip);
    codec_.name = "zip";
    bytes_ = decompress(std::move(gzip), codec_, name_ + ":" + entry.name);
  }

  [[noreturn]] void throw_damaged(const Entry& entry, std::string_view reason) const {
    throw Error("{}: the zip data is damaged: {}", printable(name_ + ":" + entry.name), reason);
  }

  std::shared_ptr<ByteSource> in_;
  const PlainFile& file_;
  std::string name_;
  std::vector<Entry> entries_;
  size_t next_ = 0;
  Container codec_ = {};
  std::unique_ptr<ByteSource> bytes_;
  uint32_t checksum_ = 0;
};

}  // namespace

std::unique_ptr<Archive> open_ordinary_zip(const std::shared_ptr<ByteSource>& in, const std::string& name) {
  const std::optional<std::string> directory = read_directory(*in->plain_file());
  std::optional<std::vector<Entry>> entries = directory ? parse_directory(*directory) : std::nullopt;
  return entries ? std::make_unique<OrdinaryZip>(in, name, std::move(*entries)) : nullptr;
}

}  // namespace wring
