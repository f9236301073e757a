#include <charconv>

#include "base/error.h"
#include "base/message.h"
#include "cli/byte_commands.h"
#include "cli/inspect/report.h"
#include "filters/hex_digits.h"

namespace wring::inspect {
namespace {

char parse_delimiter(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text == "\"" || text == "\n" || text == "\r")
    throw UsageError("--delimiter takes one byte, or tab, not {}", show(text));
  return text[0];
}

struct InspectOptions : ByteOptions {
  SubjectOptions subject;
  bool list = false;

  std::vector<Flag> flags() {
    using Text = const std::string&;
    return with_flags({{"list", 0, nullptr, "Print every finding as CSV, instead of the report.",
                        [this](Text) { list = true; }},
                       {"delimiter", 0, "BYTE", "The separator, if it is not detected.",
                        [this](Text text) { subject.delimiter = parse_delimiter(text); }},
                       {"skip", 0, "N", "The number of lines above the header.",
                        [this](Text text) { subject.skip = parse_count(text, "--skip"); }},
                       {"text", 0, nullptr, "It is no table: check only characters and line ends.",
                        [this](Text) { subject.is_text = true; }}},
                      "Check the text as it reads in this encoding.");
  }
};

// Names come from the file, so they are made safe for a terminal too.
std::string csv_cell(std::string_view name) {
  std::string text = printable(name);
  if (text.find_first_of(",\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

class Listing final : public Listener {
 public:
  Listing(const Subject& subject, ByteOutput& output) : file_(csv_cell(subject.name)), output_(output) {
    if (!subject.table) return;
    for (const std::string& name : subject.table->layout.names) columns_.push_back(csv_cell(name));
  }

  bool wants_places(const Tally& /*tally*/) const override { return true; }
  bool has_left() const override { return output_.abandoned(); }

  void hear(const Place& place) override {
    constexpr size_t kMostBytes = 32;
    rows_.append(file_);
    append_number(place.line);
    if (place.finding.column) rows_.append(columns_[*place.finding.column]);
    append_number(place.offset);
    rows_.append(hex_text(place.stored.substr(0, kMostBytes)));
    rows_.push_back(',');
    rows_.append(info_of(place.finding.kind).name);
    rows_.push_back('\n');
    if (rows_.size() >= 64 * kKiB) flush();
  }

  void flush() override {
    output_.write(rows_.view());
    rows_.clear();
  }

 private:
  // With the commas on both sides.
  void append_number(uint64_t number) {
    constexpr size_t kRoom = 22;
    char* start = store(rows_.prepare(kRoom), ',');
    rows_.commit(store(std::to_chars(start, start + kRoom, number).ptr, ','));
  }

  std::string file_;
  std::vector<std::string> columns_;
  ByteOutput& output_;
  Buffer rows_;
};

int run_inspect(std::span<const std::string> arguments) {
  InspectOptions options;
  options.parse(arguments, options.flags());
  options.subject.encoding = std::exchange(options.input.encoding, std::nullopt);
  ByteOutput output(options);
  if (options.list) output.write("file,line,column,offset,hex,kind\n");
  bool is_clean = true;
  bool is_first = true;
  for_each_stream(options, [&](Stream& stream, const std::string& file) {
    Subject subject(stream, options.subject);
    if (options.list) {
      Listing listing(subject, output);
      is_clean &= sweep(subject, listing).tally.is_clean();
      if (subject.damage) note(*subject.damage);
    } else {
      Report report(subject, output.shows_colour());
      const Totals totals = sweep(subject, report);
      output.write((std::exchange(is_first, false) ? "" : "\n") +
                   report.text(totals, options.subject, options.spec_of(file)));
      is_clean &= totals.tally.is_clean();
    }
    return !output.abandoned();
  });
  output.commit();
  return is_clean ? 0 : 1;
}

}  // namespace
}  // namespace wring::inspect

namespace wring {

constinit const Command kInspectCommand = {
    "inspect", "[OPTIONS] [FILE...]",
    "Reports what a file is and what is wrong in it, with the command that fixes it.", inspect::run_inspect,
    [] { return describe_flags(inspect::InspectOptions().flags()); }};

}  // namespace wring
