#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/message.h"
#include "cli/byte_commands.h"
#include "cli/byte_io.h"
#include "filters/hex_dump.h"
#include "filters/hex_reverse.h"

namespace wring {
namespace {

using Layout = HexOptions::Layout;

constexpr size_t kMostColumns = 256;
constexpr size_t kMostPlainColumns = 64 * kKiB;
constexpr size_t kLongestPipedTail = 16 * kMiB;

// As xxd reads numbers (0x1F is hex, 017 octal), or a size such as 4K.
uint64_t parse_number(std::string_view text, std::string_view flag) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), value,
                                            is_hex                  ? 16
                                            : text.starts_with('0') ? 8
                                                                    : 10);
  return error == std::errc() && end == text.end() ? value : parse_size(text, flag);
}

struct HexCommandOptions : ByteOptions {
  HexOptions dump;
  uint64_t seek = 0;
  bool seeks_from_end = false;
  bool plain = false;
  bool over = false;
  bool reverse = false;
  bool picks_lines = false;

  std::vector<Flag> flags() {
    using Text = const std::string&;
    return with_flags(
        {{"seek", 's', "OFFSET", "Start at this offset; a negative one counts from the end.",
          [this](Text text) { set_seek(text); }},
         {"length", 'l', "COUNT", "Stop after this many bytes.",
          [this](Text text) { dump.length = parse_number(text, "-l"); }},
         {"columns", 'c', "COUNT", "Bytes per row: 16, or 30 with -p, or 64 with --over.",
          [this](Text text) { dump.columns = parse_number(text, "-c"); }},
         {"group", 'g', "COUNT", "Bytes between spaces: 2, or 0 for no spaces.",
          [this](Text text) { dump.group = parse_number(text, "-g"); }},
         {"upper", 'u', nullptr, "Upper-case digits.", [this](Text) { dump.letters = LetterCase::upper; }},
         {"plain", 'p', nullptr, "Digits only.", [this](Text) { plain = true; }},
         {"reverse", 'r', nullptr, "Turn a dump back into bytes.", [this](Text) { reverse = true; }},
         {"line", 0, "N[-M]", "Only line N, or lines N to M; N- runs to the end.",
          [this](Text text) { set_lines(text); }},
         {"bad", 0, nullptr, "Only rows with invalid, control or invisible characters.",
          [this](Text) { dump.only_bad = true; }},
         {"over", 0, nullptr, "Each line as text, with the two digits under each byte.",
          [this](Text) { over = true; }}},
        "Show the text column in this encoding.");
  }

  void set_seek(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    seeks_from_end = text.starts_with('-');
    seek = parse_number(text.substr(seeks_from_end ? 1 : 0), "-s");
  }

  void set_lines(std::string_view text) {
    const size_t dash = text.find('-');
    dump.first_line = parse_count(text.substr(0, dash), "--line");
    dump.last_line = dash == std::string_view::npos ? dump.first_line
                     : text.size() == dash + 1      ? kUnlimited
                                                    : parse_count(text.substr(dash + 1), "--line");
    if (dump.first_line == 0 || dump.last_line < dump.first_line) {
      throw UsageError("--line takes N or N-M, counting from 1, not {}", show(text));
    }
    picks_lines = true;
  }

  void settle() {
    if (plain && over) throw UsageError("-p and --over are different layouts; choose one");
    if (picks_lines && (seek > 0 || seeks_from_end))
      throw UsageError("-s and --line both say where to start; choose one");
    if (reverse && (over || picks_lines || dump.only_bad || seeks_from_end || dump.length != kUnlimited)) {
      throw UsageError(
          "-r reads a whole dump, so it takes none of --over, --line, --bad, -l and a negative -s");
    }
    if (reverse && plain && seek > 0)
      throw UsageError("-r -s moves the offsets of rows, and plain digits have none; leave -s out");
    const size_t most = plain ? kMostPlainColumns : kMostColumns;
    if (dump.columns.value_or(0) > most)
      throw UsageError("-c takes at most {} bytes a row; -p -c 0 gives one endless row", most);
    dump.layout = plain ? Layout::plain : over ? Layout::over : Layout::rows;
    // A dump shows the stored bytes, so nothing is converted on the way in.
    if (!reverse) dump.encoding = std::exchange(input.encoding, std::nullopt);
  }
};

// Passes on the input from -s on, seeking where it can.
class Seeker {
 public:
  Seeker(const HexCommandOptions& options, ByteOutput& output) : options_(options), output_(output) {}

  // False once no more is wanted.
  bool take(ByteSource& source) {
    const PlainFile* file = source.plain_file();
    if (file != nullptr && (options_.seek > 0 || options_.seeks_from_end) && options_.files.size() == 1 &&
        !options_.input.member) {
      const uint64_t size = file->size();
      position_ = options_.seeks_from_end ? start_of_tail(size) : std::min(options_.seek, size);
      while (position_ < size && wants_more()) {
        block_.resize(std::min<uint64_t>(size - position_, 64 * kKiB));
        file->read_at(position_, block_.data(), block_.size());
        pass(block_.view());
      }
      return false;
    }
    if (options_.seeks_from_end && options_.seek > kLongestPipedTail) {
      throw UsageError(
          "-s reaches at most {} back from the end of a pipe or compressed file; count from the start",
          format_size(kLongestPipedTail));
    }
    for (block_.clear(); wants_more() && read_block(source, block_); block_.clear()) {
      if (options_.seeks_from_end) {
        keep_tail();
      } else {
        const size_t skipped =
            std::min<uint64_t>(options_.seek - std::min(options_.seek, position_), block_.size());
        position_ += skipped;
        if (skipped < block_.size()) pass(block_.view().substr(skipped));
      }
    }
    return wants_more();
  }

  void finish() {
    if (!tail_.empty()) {
      const uint64_t start = start_of_tail(position_ + tail_.size());
      const std::string_view tail = tail_.view().substr(start - position_);
      position_ = start;
      for (size_t at = 0; at < tail.size(); at += 64 * kKiB) pass(tail.substr(at, 64 * kKiB));
    }
    output_.finish(dump());
  }

 private:
  bool wants_more() const { return !output_.abandoned() && !(dump_ && dump_->satisfied()); }

  uint64_t start_of_tail(uint64_t size) const {
    if (options_.seek > size)
      throw Error("-s -{} lies before the start: the input has {}", options_.seek, plural(size, "byte"));
    return size - options_.seek;
  }

  void keep_tail() {
    tail_.append(block_.view());
    if (tail_.size() <= options_.seek + options_.seek / 2) return;
    position_ += tail_.size() - options_.seek;
    tail_.erase_front(tail_.size() - options_.seek);
  }

  HexDump& dump() {
    if (dump_) return *dump_;
    HexOptions from_here = options_.dump;
    from_here.first_offset = position_;
    from_here.colour = output_.shows_colour() && !options_.plain;
    return dump_.emplace(from_here);
  }

  void pass(std::string_view padded) {
    output_.feed(dump(), padded);
    position_ += padded.size();
  }

  const HexCommandOptions& options_;
  ByteOutput& output_;
  std::optional<HexDump> dump_;  // Made once its first offset is known.
  uint64_t position_ = 0;
  Buffer block_;
  Buffer tail_;
};

void reverse_dump(const HexOptions& options, Stream& stream, ByteOutput& output) {
  HexReverse filter(options, printable(stream.name));
  for (Buffer block; !output.abandoned() && read_block(*stream.bytes, block); block.clear())
    output.feed(filter, block.view());
  if (!output.abandoned()) output.finish(filter);
}

int run_hex(std::span<const std::string> arguments) {
  std::vector<std::string> words(arguments.begin(), arguments.end());
  // xxd's own help spells -p this way.
  std::replace(words.begin(), std::find(words.begin(), words.end(), "--"), std::string("-ps"),
               std::string("-p"));
  HexCommandOptions options;
  options.parse(words, options.flags());
  options.settle();
  ByteOutput output(options, !options.reverse);
  if (options.reverse) {
    options.dump.first_offset = options.seek;
    for_each_stream(options, [&](Stream& stream, const std::string& /*file*/) {
      reverse_dump(options.dump, stream, output);
      return !output.abandoned();
    });
  } else {
    Seeker seeker(options, output);
    for_each_stream(options,
                    [&](Stream& stream, const std::string& /*file*/) { return seeker.take(*stream.bytes); });
    seeker.finish();
  }
  output.commit();
  return 0;
}

}  // namespace

constinit const Command kHexCommand = {"hex", "[OPTIONS] [FILE...]",
                                       "Prints a hex dump as xxd does, through compression, or reverses one.",
                                       run_hex, [] { return describe_flags(HexCommandOptions().flags()); }};

}  // namespace wring
