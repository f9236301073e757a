#include "expr/scrub_fields.h"

#include <algorithm>

#include "base/settings.h"
#include "expr/node.h"

namespace wring {

std::span<const OptionInfo> scrub_options() {
  static constexpr OptionInfo kOptions[] = {
      {"drop", "CLASSES", "Remove these characters, such as \"bad\" or \"cntrl,0xC9\"."},
      {"keep", "CLASSES", "Remove all other characters, except tab, CR and LF."},
      {"chars", "TEXT", "Add these literal characters to the classes."},
      {"replace", "TEXT", "Put TEXT in each removed character's place."},
      {"bytes", "true", "Work on single bytes, even inside characters."},
  };
  return kOptions;
}

std::shared_ptr<const Scrubber> make_scrubber(const Options& options, Span whole) {
  const ScrubOptions chosen = {
      .drop = options.text("drop"),
      .keep = options.text("keep"),
      .chars = options.text("chars").value_or(""),
      .replacement = options.text("replace").value_or(""),
      .unit = options.flag("bytes").value_or(false) ? TextUnit::bytes : TextUnit::characters};
  const ast::Text* classes = options.find(chosen.keep ? "keep" : "drop");
  if (classes == nullptr && chosen.chars.empty()) {
    throw ProgramError(whole, "scrub needs classes to drop or keep, such as drop=\"bad\" or keep=\"digit\"");
  }
  try {
    return std::make_shared<const Scrubber>(chosen);
  } catch (const UsageError& error) {
    throw ProgramError(classes != nullptr ? classes->span : whole, "{}", error.what());
  }
}

const Field* scrub_fields(const Scrubber& scrubber, const Field* fields, size_t count, Arena& arena) {
  Field* changed = nullptr;
  static const std::string name = "scrub";
  TextRoom room(arena, name);
  for (size_t row = 0; row < count; ++row) {
    uint64_t hits = 0;
    const std::string_view text = scrubber.scrub(fields[row].view(), arena, hits);
    if (hits == 0) continue;
    if (text.size() > kMaxRecordSize) {
      throw RowError(row, "scrub's replacements make a field longer than {}; choose a shorter replace=",
                     format_size(kMaxRecordSize));
    }
    if (text.size() > fields[row].size) room.count(text.size() - fields[row].size, row);
    if (changed == nullptr) changed = std::copy_n(fields, count, arena.array<Field>(count)) - count;
    changed[row] = Field(text);
  }
  return changed != nullptr ? changed : fields;
}

}  // namespace wring
