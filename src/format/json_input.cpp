// JSON has no header, so the columns are the keys of the first records. A key that turns up later stops
// the run: by then other records have been written without it.
#include <unordered_map>

#include "base/budget.h"
#include "base/error.h"
#include "base/message.h"
#include "filters/utf8.h"
#include "format/input_formats.h"
#include "format/json_object.h"
#include "format/json_records.h"

namespace wring {
namespace {

constexpr size_t kSampledRecords = 10'000;
constexpr size_t kSampledBytes = 2 * kMiB;

// Only the needed columns are stored, each in a slot of its own.
class JsonGrid final : public Grid {
 public:
  JsonGrid(const Field* fields, const uint32_t* slots, size_t stride)
      : fields_(fields), slots_(slots), stride_(stride) {}
  void fields(size_t column, Rows rows, Field* out, Arena& /*arena*/) const override {
    const size_t slot = slots_[column];
    for (size_t i = 0; i < rows.count; ++i)
      out[i] = slot < stride_ ? fields_[rows[i] * stride_ + slot] : Field();
  }

 private:
  const Field* fields_;
  const uint32_t* slots_;
  size_t stride_;
};

// Compares a short key as one word.
class KeyName {
 public:
  explicit KeyName(std::string_view name) : name_(name) {
    name.copy(reinterpret_cast<char*>(&start_), sizeof start_);
  }

  bool matches(std::string_view padded) const {
    if (padded.size() != name_.size()) return false;
    return padded.size() <= sizeof start_ ? low_bytes(load<uint64_t>(padded.data()), padded.size()) == start_
                                          : padded == name_;
  }

 private:
  std::string_view name_;
  uint64_t start_ = 0;
};

class JsonScanner final : public Scanner {
 public:
  JsonScanner(JsonFraming framing, Heading given, const CsvOptions& options)
      : framing_(framing), ignores_other_keys_(!options.names.empty()), comment_(options.dialect.comment) {
    heading = std::move(given);
    for (const ColumnInfo& column : heading.columns) {
      index_of_.emplace(column.name, names_.size());
      names_.emplace_back(column.name);
    }
  }

  size_t guess_cut(std::string_view window, uint64_t /*offset*/) const override {
    return guess_json_cut(framing_, window);
  }

  Scan scan(const Block& block, Arena& arena) const override {
    const size_t width = heading.columns.size();
    auto* slots = arena.array<uint32_t>(width);
    uint32_t stride = 0;
    for (size_t i = 0; i < width; ++i) slots[i] = block.needed[i] ? stride++ : UINT32_MAX;
    auto* seen_in = arena.array<size_t>(width);  // The last record that had each key.
    std::fill_n(seen_in, width, SIZE_MAX);

    ScanBuilder builder(block, arena);
    ArenaList<Field> fields(arena, stride == 0 ? 0 : block.expected_records() * 3);
    ArenaList<JsonMember> members(arena);
    JsonCursor cursor(framing_, block.text, block.at_end);
    for (JsonCursor::Item item; !builder.stopped() && (item = cursor.next()).size > 0;
         builder.pass(item.size, item.lines)) {
      members.truncate(0);
      if (item.fault != nullptr) {
        builder.add_bad(item.text, item.fault,
                        "wring reads objects, alone or in one array, so the file has another shape, or is "
                        "cut short or damaged",
                        false);
      } else if (item.text.empty() || (!comment_.empty() && item.text.starts_with(comment_))) {
        if (framing_ == JsonFraming::lines) builder.add_skipped(item.text.empty());
      } else if (const char* problem = parse_json_object(item.text, members, arena)) {
        builder.add_bad(item.text, problem,
                        problem == kJsonNotUtf8
                            ? "encoding= names the file's encoding, scrub=\"invalid\" drops such bytes"
                            : "");
      } else {
        const size_t start = fields.size();
        for (size_t i = 0; i < stride; ++i) fields.push_back({});
        if (!place(item.text, members.items(), {slots, seen_in, fields.items().subspan(start)}, builder))
          fields.truncate(start);
      }
    }
    return builder.finish(arena.make<JsonGrid>(fields.items().data(), slots, stride));
  }

 private:
  struct Row {
    const uint32_t* slots;
    size_t* seen_in;
    std::span<Field> fields;
  };

  bool place(std::string_view text, std::span<const JsonMember> members, const Row& row,
             ScanBuilder& builder) const {
    size_t column = 0;  // Keys mostly come in the same order.
    for (const JsonMember& member : members) {
      if (column >= names_.size() || !names_[column].matches(member.key)) {
        const auto found = index_of_.find(member.key);
        if (found == index_of_.end()) {
          if (ignores_other_keys_) continue;
          builder.add_bad(
              text,
              fmt::format("the key {} is in none of the first records, which gave the columns",
                          show(member.key)),
              "union=true looks at all records first, and names=\"a,b\" reads only the keys given", false);
          return false;
        }
        column = found->second;
      }
      if (std::exchange(row.seen_in[column], builder.consumed()) == builder.consumed()) {
        builder.add_bad(text, fmt::format("the key {} twice", show(member.key)), "");
        return false;
      }
      if (row.slots[column] < row.fields.size()) row.fields[row.slots[column]] = member.value;
      ++column;
    }
    builder.add_record();
    return true;
  }

  JsonFraming framing_;
  bool ignores_other_keys_;
  std::string comment_;
  std::vector<KeyName> names_;
  std::unordered_map<std::string_view, size_t> index_of_;
};

// The offset of the first byte from `at` on that is no space, if there is one nearby.
std::optional<size_t> next_token(Lookahead& bytes, size_t at) {
  for (const size_t end = at + 4 * kKiB; at < end && bytes.peek(at + 1).size() > at; ++at) {
    if (std::string_view(kJsonSpace).find(bytes.buffered()[at]) == std::string_view::npos) return at;
  }
  return std::nullopt;
}

JsonFraming pass_to_records(Lookahead& bytes, Heading& heading) {
  const std::optional<size_t> first = next_token(bytes, 0);
  if (!first) return JsonFraming::lines;
  if (bytes.buffered()[*first] == '[') {
    heading.lines += count_line_ends(bytes.buffered().substr(0, *first));
    heading.bytes += *first + 1;
    bytes.consume(*first + 1);
    return JsonFraming::array;
  }
  if (bytes.buffered()[*first] != '{') return JsonFraming::lines;
  const std::string_view line = StreamStart(bytes).line(*first, kSampledBytes).text;
  const char last = line[line.find_last_not_of(kJsonSpace)];
  const bool spans_lines = last == '{' || last == ',' || last == '[';
  return spans_lines || starts_with_two_objects(line) ? JsonFraming::objects : JsonFraming::lines;
}

// Bad records give no keys here; the scan reports them in their turn.
class KeySampler {
 public:
  KeySampler(const Opening& opening, JsonFraming framing)
      : opening_(opening), framing_(framing), stream_(opening.bytes) {}

  std::vector<ColumnInfo> run() {
    const size_t longest = std::min(kMaxRecordSize, Reservation::limit());
    for (size_t offset = 0;; stream_.more()) {
      const bool at_end = stream_.is_whole(SIZE_MAX);
      const std::string_view text = stream_.text(SIZE_MAX).substr(offset);
      JsonCursor cursor(framing_, text, at_end);
      size_t taken = 0;
      for (JsonCursor::Item item; (item = cursor.next()).size > 0; taken += item.size) {
        if (item.fault != nullptr) return std::move(columns_);
        if (item.text.empty()) continue;
        if (!opening_.surveys && (records_++ == kSampledRecords || offset + taken >= kSampledBytes))
          return std::move(columns_);
        add_keys(item.text);
      }
      has_seen_all_ = at_end;
      if (at_end || text.size() - taken > longest) return std::move(columns_);
      if (opening_.surveys) {
        stream_.pass(taken, 0);
      } else {
        offset += taken;
      }
    }
  }

  bool has_seen_all() const { return has_seen_all_; }

 private:
  void add_keys(std::string_view record) {
    arena_.clear();
    ArenaList<JsonMember> members(arena_);
    if (parse_json_object(record, members, arena_) != nullptr) return;
    size_t column = 0;
    for (const JsonMember& member : members.items()) {
      if (column >= columns_.size() || columns_[column].name != member.key) {
        column = index_of_.try_emplace(std::string(member.key), columns_.size()).first->second;
        if (column == columns_.size()) columns_.push_back({std::string(member.key), {}, true});
      }
      ++column;
    }
    if (columns_.size() > kMaxColumns) {
      throw Error(
          "{}: its keys are over the limit of 100,000 columns; names=\"a,b\" reads only the keys given",
          printable(opening_.name));
    }
  }

  const Opening& opening_;
  JsonFraming framing_;
  StreamStart stream_;
  Arena arena_;
  size_t records_ = 0;
  bool has_seen_all_ = false;
  std::vector<ColumnInfo> columns_;
  std::unordered_map<std::string, size_t> index_of_;
};

}  // namespace

bool is_json(Lookahead& bytes) { return is_json_below(bytes, 0); }

bool is_json_below(Lookahead& bytes, uint64_t lines) {
  size_t start = starts_with(bytes, kUtf8Mark) ? kUtf8Mark.size() : 0;
  StreamStart stream(bytes);
  for (; lines > 0; --lines) {
    const size_t next = stream.line(start, kSampledBytes).next;
    if (std::exchange(start, next) == next) return false;
  }
  const std::optional<size_t> first = next_token(bytes, start);
  const char opener = first ? bytes.buffered()[*first] : ' ';
  const std::optional<size_t> second =
      opener == '{' || opener == '[' ? next_token(bytes, *first + 1) : std::nullopt;
  return second && std::string_view(opener == '{' ? "\"}" : "{]").find(bytes.buffered()[*second]) !=
                       std::string_view::npos;
}

std::unique_ptr<Scanner> open_json(const Opening& opening) {
  Heading heading = pass_preamble(opening);
  const JsonFraming framing = pass_to_records(opening.bytes, heading);
  for (const std::string& name : opening.options.csv.names) heading.columns.push_back({name, {}, true});
  if (heading.columns.empty()) {
    KeySampler sampler(opening, framing);
    heading.columns = opening.settled != nullptr ? opening.settled->columns : sampler.run();
    heading.keys_may_follow = !sampler.has_seen_all();
  }
  return std::make_unique<JsonScanner>(framing, std::move(heading), opening.options.csv);
}

}  // namespace wring
