#include "filters/scrub.h"

#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "cli/byte_commands.h"
#include "cli/byte_io.h"
#include "filters/mojibake.h"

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
                       {"bytes", 0, nullptr, "Work on single bytes, even inside characters.",
                        [this](const std::string&) { scrub.unit = TextUnit::bytes; }}},
                      "Convert from this encoding to UTF-8 first.");
  }
};

int run_scrub(std::span<const std::string> arguments) {
  ScrubCommandOptions options;
  options.parse(arguments, options.flags());
  const bool has_classes = options.scrub.drop || options.scrub.keep || !options.scrub.chars.empty();
  if (!has_classes && !options.repairs) {
    throw UsageError(
        "scrub needs --drop CLASSES or --keep CLASSES; --drop bad removes invalid, control and invisible "
        "characters");
  }
  const bool by_bytes = options.scrub.unit == TextUnit::bytes;
  options.input.decode_bom = !by_bytes && !options.input.raw;
  std::optional<ScrubStream> scrubber;
  if (has_classes) scrubber.emplace(options.scrub);
  MojibakeRepair repairer;
  ByteOutput output(options);

  // A long replacement multiplies a block's size, so the block is fed in parts.
  const size_t part = std::max<size_t>(kMiB / (options.scrub.replacement.size() + 1), 1);
  const auto pass_on = [&](const Buffer& text) {
    if (!scrubber) return output.write(text.view());
    for (size_t at = 0; at < text.size(); at += part) output.feed(*scrubber, text.view().substr(at, part));
  };
  Buffer block;
  Buffer repaired;
  for_each_stream(options, [&](Stream& stream, const std::string& /*file*/) {
    while (!output.abandoned() && read_block(*stream.bytes, block)) {
      if (options.repairs) repairer.feed(block.view(), repaired);
      pass_on(options.repairs ? repaired : block);
      repaired.clear();
    }
    repairer.finish(repaired);
    pass_on(repaired);
    repaired.clear();
    if (scrubber) output.finish(*scrubber);
    return !output.abandoned();
  });
  output.commit();
  if (output.abandoned()) return 0;
  if (options.repairs) note("repaired " + plural(repairer.count(), "character"));
  if (scrubber) {
    note((options.scrub.replacement.empty() ? "removed " : "replaced ") +
         plural(scrubber->count(), by_bytes ? "byte" : "character"));
  }
  return 0;
}

}  // namespace

constinit const Command kScrubCommand = {"scrub", "(--drop CLASSES | --keep CLASSES) [OPTIONS] [FILE...]",
                                         "Removes or replaces characters by class, and counts them.",
                                         run_scrub,
                                         [] { return describe_flags(ScrubCommandOptions().flags()); }};

}  // namespace wring
