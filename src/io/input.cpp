#include "io/input.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/budget.h"
#include "base/message.h"
#include "base/settings.h"
#include "io/archive.h"
#include "io/compressor.h"
#include "io/decompress.h"
#include "io/encoding.h"
#include "io/meter.h"
#include "io/origin.h"
#include "io/read_ahead.h"

namespace wring {
namespace {

using namespace std::string_view_literals;

constexpr size_t kMostNamesShown = 8;

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string list_of(const std::vector<std::string>& names) {
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), kMostNamesShown); ++i) {
    text += (i > 0 ? ", " : "") + printable(names[i]);
  }
  return names.size() > kMostNamesShown ? text + " and more (see wring cat --list)" : text;
}

// Having met `first`, throws if the archive has another data member.
void require_no_other_member(Archive& archive, const std::string& archive_name, const std::string& first) {
  std::vector<std::string> names = {first};
  for (std::optional<std::string> name; names.size() <= kMostNamesShown && (name = archive.next_member());) {
    names.push_back(*name);
  }
  if (names.size() == 1) return;
  if (std::ranges::any_of(names, [](const std::string& name) { return name.starts_with("xl/"); })) {
    throw Error("{} is an Excel workbook, which wring cannot read; save the sheet as CSV",
                printable(archive_name));
  }
  throw Error("{} has several members: {}; choose with member=\"GLOB\" (--member for the byte filters)",
              printable(archive_name), list_of(names));
}

class Member final : public ByteSource {
 public:
  Member(std::shared_ptr<Archive> archive, std::string archive_name, std::string name, bool must_be_alone)
      : archive_(std::move(archive)),
        archive_name_(std::move(archive_name)),
        name_(std::move(name)),
        must_be_alone_(must_be_alone) {}

  size_t read(char* out, size_t capacity) override {
    if (ended_) return 0;
    const size_t size = archive_->read(out, capacity);
    if (size == 0 && must_be_alone_) require_no_other_member(*archive_, archive_name_, name_);
    ended_ = size == 0;
    return size;
  }
  bool never_waits() const override { return archive_->never_waits(); }

 private:
  std::shared_ptr<Archive> archive_;
  std::string archive_name_;
  std::string name_;
  bool must_be_alone_;
  bool ended_ = false;
};

bool has_archive_name(std::string name) {
  const Codec codec = take_codec_suffix(name);
  const std::string suffix = name.substr(std::min(name.rfind('.'), name.size()));
  return codec == Codec::zip ||
         std::ranges::any_of(std::array{".tar", ".tgz", ".tbz2", ".txz", ".zip"},
                             [&](const char* known) { return equal_ignoring_case(suffix, known); });
}

// The encoding that a byte-order mark names, if it is not UTF-8.
std::optional<std::string> marked_encoding(Lookahead& in) {
  const std::string_view first = in.peek(1);
  if (first != "\xFF" && first != "\xFE") return std::nullopt;
  if (in.peek(2) != "\xFF\xFE" && in.peek(2) != "\xFE\xFF") return std::nullopt;
  return in.peek(4) == "\xFF\xFE\0\0"sv ? "UTF-32" : "UTF-16";
}

// Walks down through the containers, depth first, to each stream that is chosen.
class Walk final : public Input {
 public:
  explicit Walk(const InputSpec& spec) : spec_(spec), origin_(std::make_shared<Origin>(spec)) {}

  std::optional<Stream> next() override {
    std::optional<Stream> stream;
    if (!std::exchange(started_, true)) stream = start();
    while (!stream && !levels_.empty()) {
      if (std::optional<Entry> entry = next_entry())
        stream = unwrap(std::move(entry->stream), entry->is_chosen);
    }
    if (!stream) {
      if (!found_any_) throw_no_member();
      return std::nullopt;
    }
    found_any_ = true;
    decode(*stream);
    return stream;
  }

  void interrupt() override { origin_->interrupt(); }
  bool is_pipe() const override { return origin_->is_pipe(); }

  std::vector<std::string> list() {
    if (!spec_.member) spec_.member = "*";
    start();
    std::vector<std::string> names;
    while (!levels_.empty()) {
      std::optional<Entry> entry = next_entry();
      if (entry && entry->is_chosen) names.push_back(entry->path);
      if (entry && has_archive_name(entry->path)) unwrap(std::move(entry->stream), false);
    }
    return names;
  }

 private:
  struct Level {
    std::shared_ptr<Archive> archive;
    std::string name;
    std::vector<std::string> containers;
    bool is_chosen;  // As a whole.
  };

  struct Entry {
    Stream stream;
    std::string path;  // From the outermost archive: "inner.tar:data/a.csv".
    bool is_chosen;
  };

  std::optional<Stream> start() {
    Stream stream = {origin_->name(), origin_->file_name(), {}, origin_->open()};
    if (spec_.raw) return stream;
    std::optional<Stream> plain = unwrap(std::move(stream), !spec_.member);
    if (spec_.member && levels_.empty()) {
      throw Error("{} is not an archive, so it has no members", printable(origin_->name()));
    }
    return plain;
  }

  // Takes codecs off. Returns nothing if that leads to an archive, which becomes the innermost level.
  std::optional<Stream> unwrap(Stream stream, bool is_chosen) {
    for (bool is_decompressed = false;; is_decompressed = true) {
      auto in = std::make_unique<Lookahead>(std::move(stream.bytes));
      const Container* container = sniff(*in);
      if (container == nullptr) {
        stream.bytes = std::move(in);
        return is_chosen ? std::optional(std::move(stream)) : std::nullopt;
      }
      check_container(*container, stream);
      stream.containers.emplace_back(container->name);
      if (container->kind != Container::Kind::codec) {
        std::unique_ptr<ByteSource> archive = std::move(in);
        // Unpacking then runs beside decompressing, and not in turns with it.
        if (is_decompressed && archive->never_waits() && worker_count() > 1)
          archive = read_ahead(std::move(archive), 4 * kMiB);
        enter(std::move(archive), *container, stream, is_chosen);
        return std::nullopt;
      }
      take_codec_suffix(stream.inner_name);
      stream.bytes = decompress(std::move(in), *container, stream.name);
    }
  }

  static void check_container(const Container& container, const Stream& stream) {
    if (container.kind == Container::Kind::unreadable) {
      throw Error(
          "{} is in {} format, which wring cannot read; unpack it with a command, as in read cmd \"...\"",
          printable(stream.name), container.name);
    }
    if (stream.containers.size() == kMaxContainerDepth) {
      throw Error("{}: containers are nested more than {} deep, which is the limit", printable(stream.name),
                  kMaxContainerDepth);
    }
  }

  void enter(const std::shared_ptr<ByteSource>& in, const Container& format, const Stream& stream,
             bool is_chosen) {
    if (!spec_.member && in->plain_file() != nullptr) {
      // Where it costs little, find out about a second member before the first is read.
      const auto preview = open_archive(in, format, stream.name);
      if (const auto first = preview->next_member()) require_no_other_member(*preview, stream.name, *first);
    }
    levels_.push_back({open_archive(in, format, stream.name), stream.name, stream.containers, is_chosen});
  }

  // The innermost archive's next member, unless that is neither chosen nor an archive to look into.
  std::optional<Entry> next_entry() {
    const Level level = levels_.back();
    const std::optional<std::string> member = level.archive->next_member();
    // Without a glob, the one member sees to the rest of its archive.
    if (!member || !spec_.member) levels_.pop_back();
    if (!member) return std::nullopt;
    const std::string name = level.name + ":" + *member;
    const std::string path = name.substr(origin_->name().size() + 1);
    const bool is_chosen =
        level.is_chosen || matches(path) || matches(*member) || matches(base_name(*member));
    if (!is_chosen && passed_over_.size() <= kMostNamesShown) passed_over_.push_back(path);
    if (!is_chosen && !has_archive_name(*member)) return std::nullopt;
    auto bytes = std::make_unique<Member>(level.archive, level.name, *member, !spec_.member);
    return Entry{{name, base_name(*member), level.containers, std::move(bytes)}, path, is_chosen};
  }

  bool matches(const std::string& name) const {
    return name == *spec_.member || fnmatch(spec_.member->c_str(), name.c_str(), 0) == 0;
  }

  [[noreturn]] void throw_no_member() const {
    if (passed_over_.empty()) throw Error("{}: the archive holds no file", printable(origin_->name()));
    throw Error("{}: no member matches member={}; there are: {}", printable(origin_->name()),
                show(*spec_.member), list_of(passed_over_));
  }

  void decode(Stream& stream) const {
    stream.bytes = count_input_bytes(std::move(stream.bytes), stream.name);
    std::optional<std::string> encoding = spec_.encoding;
    if (!encoding && spec_.decode_bom) {
      auto in = std::make_unique<Lookahead>(std::move(stream.bytes));
      encoding = marked_encoding(*in);
      stream.bytes = std::move(in);
    }
    if (encoding) stream.bytes = decode_text(std::move(stream.bytes), *encoding, stream.name);
  }

  InputSpec spec_;
  std::shared_ptr<Origin> origin_;
  std::vector<Level> levels_;
  std::vector<std::string> passed_over_;
  bool started_ = false;
  bool found_any_ = false;
};

}  // namespace

std::unique_ptr<Input> open_input(const InputSpec& spec) {
  if (spec.encoding) check_encoding(*spec.encoding);
  return std::make_unique<Walk>(spec);
}

std::vector<std::string> list_members(const InputSpec& spec) { return Walk(spec).list(); }

}  // namespace wring
