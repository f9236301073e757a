#include "cli/inspect/subject.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/message.h"
#include "filters/char_matcher.h"
#include "format/input_formats.h"
#include "format/line_ends.h"
#include "io/encoding.h"

namespace wring::inspect {
namespace {

constexpr size_t kSampleSize = 64 * kKiB;
constexpr size_t kLongestHead = 4 * kMiB;
constexpr char kNulStandIn = '\x01';

// Turns a failure into the end of the stream, so that all before it is still reported.
class UntilDamage final : public ByteSource {
 public:
  UntilDamage(std::unique_ptr<ByteSource> source, std::optional<std::string>& damage)
      : source_(std::move(source)), damage_(damage) {}

  size_t read(char* out, size_t capacity) override {
    try {
      return damage_ ? 0 : source_->read(out, capacity);
    } catch (const Error& error) {
      if (!damage_) damage_ = error.what();
      return 0;
    }
  }
  bool ready() override { return damage_ || source_->ready(); }

 private:
  std::unique_ptr<ByteSource> source_;
  std::optional<std::string>& damage_;
};

// A stream's head, read without using it up. Detection refuses NULs, so they get a stand-in.
class Preview final : public ByteSource {
 public:
  explicit Preview(Lookahead& bytes) : bytes_(bytes) {}

  size_t read(char* out, size_t capacity) override {
    const size_t size = bytes_.peek(std::min(offset_ + capacity, kLongestHead)).copy(out, capacity, offset_);
    std::replace(out, out + size, '\0', kNulStandIn);
    offset_ += size;
    return size;
  }

 private:
  Lookahead& bytes_;
  size_t offset_ = 0;
};

Lookahead preview_of(Lookahead& bytes) { return Lookahead(std::make_unique<Preview>(bytes)); }

Nature nature_of(std::string_view sample) {
  std::array<size_t, 256> counts = {};
  std::array<size_t, 2> nuls = {};  // At even and at odd offsets.
  for (size_t i = 0; i < sample.size(); ++i) {
    ++counts[static_cast<uint8_t>(sample[i])];
    nuls[i % 2] += sample[i] == 0 ? 1 : 0;
  }
  for (const size_t side : {0, 1}) {
    if (nuls[side] >= 4 && nuls[side] * 5 > sample.size() && nuls[1 - side] * 10 <= nuls[side]) {
      return side == 0 ? Nature::unmarked_utf16be : Nature::unmarked_utf16le;
    }
  }
  const auto between = [&](size_t first, size_t last) {
    return std::accumulate(counts.begin() + first, counts.begin() + last + 1, size_t{0});
  };
  const size_t filled = sample.size() - counts[0];
  const size_t strays = CharMatcher(CharSet("invalid")).count(sample);
  const size_t ebcdic_padding_and_digits = counts[0x40] + counts[0x6B] + between(0xF0, 0xF9);
  const size_t ebcdic_letters = between(0x81, 0xA9) + between(0xC1, 0xE9);
  if (strays >= 4 && ebcdic_padding_and_digits * 10 > filled &&
      (ebcdic_padding_and_digits + ebcdic_letters) * 3 > filled * 2 &&
      (counts[' '] + counts[','] + counts[';'] + counts['\n']) * 30 < filled) {
    return Nature::ebcdic;
  }
  const size_t controls = between(0, 0x1F) - counts['\t'] - counts['\n'] - counts['\r'];
  return controls >= 16 && controls * 16 > sample.size() && strays * 16 > filled ? Nature::binary
                                                                                 : Nature::text;
}

}  // namespace

Subject::Subject(Stream& stream, const SubjectOptions& options)
    : name(stream.name),
      inner_name(stream.inner_name),
      containers(stream.containers),
      encoding(options.encoding) {
  open_text(std::move(stream.bytes));
  nature = nature_of(text_->peek(kSampleSize));
  if (nature != Nature::text) return;
  if (!options.is_text) find_table(options);
  const std::string_view head = text_->peek(kSampleSize + (table ? table->layout.bytes : 0));
  const char* end =
      find_line_end(head.begin() + (table ? table->header_offset + table->header.size() : 0), head.end());
  if (end < head.end()) usual_line_end = line_end_of(end, line_end_size(end, head.end()));
}

void Subject::open_text(std::unique_ptr<ByteSource> bytes) {
  text_ = std::make_unique<Lookahead>(std::make_unique<UntilDamage>(std::move(bytes), damage));
  const auto is_named = [&](std::string_view wanted) {
    return encoding && equal_ignoring_case(*encoding, wanted);
  };
  const std::string_view mark = text_->peek(2);
  if ((!encoding || is_named("utf-16")) && (mark == "\xFF\xFE" || mark == "\xFE\xFF")) {
    encoding = mark[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE";
  }
  if (is_named("utf-8") || is_named("utf8")) encoding.reset();
  if (encoding) {
    text_ = std::make_unique<Lookahead>(
        std::make_unique<UntilDamage>(decode_text(std::move(text_), *encoding, name), damage));
  }
  has_byte_order_mark = text_->peek(kUtf8Mark.size()) == kUtf8Mark;
}

void Subject::find_table(const SubjectOptions& options) {
  Lookahead head = preview_of(*text_);
  const InputFormat* named = format_of_name(inner_name);
  const InputFormat& known = named != nullptr ? *named : format_of_content(head);
  const bool is_delimited = known.open == open_csv || known.open == open_tsv || known.open == open_psv;
  if (!is_delimited && !options.delimiter) {
    format = known.name;
    if (known.is_binary) nature = Nature::binary;
    return;
  }
  FormatOptions chosen;
  chosen.csv = {.delimiter = options.delimiter, .skip = options.skip};
  chosen.csv.dialect.delimiter = known.open == open_tsv ? '\t' : known.open == open_psv ? '|' : ',';
  try {
    try {
      open_table(chosen);
    } catch (const DoubtfulHeader& error) {
      doubt = error.what();
      suggested_skip = chosen.csv.skip = error.lines_to_table;
      open_table(chosen);
    }
  } catch (const Error& error) {
    doubt = error.what();
    suggested_skip.reset();
  }
}

void Subject::open_table(const FormatOptions& options) {
  Lookahead head = preview_of(*text_);
  Table found = {.layout = detect_csv(head, name, options.csv), .header = {}, .scanner = {}};
  if (found.layout.names.empty() || found.layout.bytes >= kLongestHead) return;

  Lookahead again = preview_of(*text_);
  found.scanner = open_csv({again, name, options});
  find_header(found);
  if (found.header.find('\0') != std::string::npos) {
    for (std::string& column : found.layout.names) std::ranges::replace(column, kNulStandIn, '\0');
  }
  table = std::move(found);
}

// Detection tells only where the header ends. It starts at the first line from which one record reaches
// there.
void Subject::find_header(Table& found) {
  const std::string_view head = text_->peek(found.layout.bytes);
  CsvDialect dialect = found.layout.dialect;
  dialect.spaces = CsvDialect::Spaces::all;
  Arena arena;
  ArenaList<Field> no_fields(arena);
  for (size_t at = has_byte_order_mark ? kUtf8Mark.size() : 0; at < head.size(); ++found.header_line) {
    if (found.header_line > found.layout.lines_skipped) {
      const CsvRecord record = parse_csv_record(head.substr(at), true, dialect, 0, no_fields, arena);
      found.header_offset = at;
      found.header = record.text;
      if (record.size == head.size() - at && record.trouble == nullptr) return;
    }
    const char* end = find_line_end(head.begin() + at, head.end());
    at = end - head.begin() + (end < head.end() ? line_end_size(end, head.end()) : 0);
  }
}

}  // namespace wring::inspect
