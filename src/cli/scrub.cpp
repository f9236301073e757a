#include "filters/scrub.h"

#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "cli/byte_commands.h"
#include "cli/byte_io.h"
#include "filters/mojibake.h"
#include "filters/stray_converter.h"

namespace wring {
namespace {

// A repeated flag adds to the list.
auto add_classes(std::optional<std::string>& list) {
  return [&list](const std::string& classes) {
    list = list && !list->empty() ? *list + "," + classes : classes;
  };
}

struct ScrubCommandOptions : ByteOptions {
  ScrubOptions scrub;
  bool repairs = false;
  std::optional<std::string> strays;

  std::vector<Flag> flags() {
    return with_flags({{"drop", 0, "CLASSES", "Remove these characters, such as bad or cntrl,0xC9.",
                        add_classes(scrub.drop)},
                       {"keep", 0, "CLASSES", "Remove all other characters, except tab, CR and LF.",
                        add_classes(scrub.keep)},
                       {"chars", 0, "TEXT", "Add these literal characters to the classes.",
                        [this](const std::string& text) { scrub.chars += text; }},
                       {"replace", 0, "TEXT", "Put TEXT in each removed character's place.",
                        [this](const std::string& text) { scrub.replacement = text; }},
                       {"repair", 0, nullptr, "First restore characters that were encoded as UTF-8 twice.",
                        [this](const std::string&) { repairs = true; }},
                       {"strays", 0, "NAME", "First convert bytes that are not UTF-8 from this code page.",
                        [this](const std::string& name) { strays = name; }},
                       {"bytes", 0, nullptr, "Work on single bytes, even inside characters.",
                        [this](const std::string&) { scrub.unit = TextUnit::bytes; }}},
                      "Convert from this encoding to UTF-8 first.");
  }
};

// The filters that the options ask for, one after another.
class ScrubChain {
 public:
  explicit ScrubChain(const ScrubCommandOptions& options) : options_(options.scrub) {
    if (options.repairs) filters_.push_back(&repairer_.emplace());
    if (options.strays) filters_.push_back(&converter_.emplace(*options.strays));
    if (options_.drop || options_.keep || !options_.chars.empty())
      filters_.push_back(&scrubber_.emplace(options_));
    if (filters_.empty()) {
      throw UsageError(
          "scrub needs --drop CLASSES or --keep CLASSES; --drop bad removes invalid, control and invisible "
          "characters");
    }
    between_.resize(filters_.size());
  }

  void pass(std::string_view padded, bool at_end, Buffer& out) {
    for (size_t i = 0; i < filters_.size(); ++i) {
      between_[i].clear();
      Buffer& next = i + 1 < filters_.size() ? between_[i] : out;
      filters_[i]->feed(padded, next);
      if (at_end) filters_[i]->finish(next);
      padded = next.view();
    }
  }

  void note_counts() const {
    if (repairer_) note("repaired " + plural(repairer_->count(), "character"));
    if (converter_) note("converted " + plural(converter_->count(), "stray byte"));
    if (!scrubber_) return;
    note((options_.replacement.empty() ? "removed " : "replaced ") +
         plural(scrubber_->count(), options_.unit == TextUnit::bytes ? "byte" : "character"));
  }

 private:
  const ScrubOptions& options_;
  std::optional<MojibakeRepair> repairer_;
  std::optional<StrayConverter> converter_;
  std::optional<ScrubStream> scrubber_;
  std::vector<BlockFilter*> filters_;
  std::vector<Buffer> between_;
};

int run_scrub(std::span<const std::string> arguments) {
  ScrubCommandOptions options;
  options.parse(arguments, options.flags());
  options.input.decode_bom = options.scrub.unit == TextUnit::characters && !options.input.raw;
  ScrubChain chain(options);
  ByteOutput output(options);
  // A long replacement multiplies a block's size.
  const size_t most = std::max<size_t>(kMiB / (options.scrub.replacement.size() + 1), 1);
  for_each_stream(options, [&](Stream& stream, const std::string& /*file*/) {
    output.pump([&](Buffer& out) {
      // Each thread keeps its own, so that it stays in that processor's cache.
      thread_local Buffer block;
      block.clear();
      const bool has_more = read_block(*stream.bytes, block, most);
      chain.pass(block.view(), !has_more, out);
      return has_more;
    });
    return !output.abandoned();
  });
  output.commit();
  if (!output.abandoned()) chain.note_counts();
  return 0;
}

}  // namespace

constinit const Command kScrubCommand = {"scrub", "(--drop CLASSES | --keep CLASSES) [OPTIONS] [FILE...]",
                                         "Removes or replaces characters by class, and counts them.",
                                         run_scrub,
                                         [] { return describe_flags(ScrubCommandOptions().flags()); }};

}  // namespace wring
