#include "cli/inspect/verdict.h"

#include "base/error.h"
#include "base/message.h"
#include "filters/char_decoder.h"

namespace wring::inspect {
namespace {

using Cure = Verdict::Cure;

Rune decode_byte(CharDecoder& decoder, char byte) {
  return decoder.next({&byte, 1}).value_or(Rune{kStrayBase, 1});
}

bool is_undefined(Rune rune) { return rune.code >= kStrayBase && rune.code <= kStrayBase + 0xFF; }

// How many of the strays are accented letters or usual signs in a code page; nothing if one is undefined
// there.
std::optional<uint64_t> fit_of(const std::string& encoding, const Tally& tally) {
  constexpr std::u32string_view kUsualSigns = U"€£¥¢©®™°±§«»‘’“”„…–—•·½¼¾²³µºª¿¡´\xA0\xADšžœŠŽŒ";
  CharDecoder decoder(encoding);
  uint64_t fit = 0;
  for (size_t i = 0; i < tally.strays.size(); ++i) {
    if (tally.strays[i] == 0) continue;
    const Rune rune = decode_byte(decoder, static_cast<char>(0x80 + i));
    if (is_undefined(rune)) return std::nullopt;
    if ((rune.code >= 0xC0 && rune.code <= 0xFF) || kUsualSigns.find(rune.code) != std::u32string_view::npos)
      fit += tally.strays[i];
  }
  return fit;
}

// Western accents stand alone among ASCII letters; other scripts fill whole words.
bool has_runs(const Tally& tally) {
  return tally[Kind::invalid] >= 8 && tally.strays_in_runs * 100 > tally[Kind::invalid] * 55;
}

Verdict judge_code_page(const Tally& tally) {
  const uint64_t strays = tally[Kind::invalid];
  const std::string count = plural(strays, "byte");
  if (has_runs(tally)) {
    return {fmt::format("not UTF-8: {} in runs, like Cyrillic, Greek or East Asian text in an older encoding",
                        count),
            Cure::ask};
  }
  const std::optional<uint64_t> windows = fit_of("windows-1252", tally);
  const uint64_t dos = fit_of("cp850", tally).value_or(0);
  if (windows && *windows * 2 > strays && *windows * 10 >= dos * 9) {
    return {fmt::format("probably Windows-1252: {} beyond ASCII, which UTF-8 cannot explain", count),
            Cure::convert, "windows-1252"};
  }
  if (strays >= 3 && dos * 10 >= strays * 9) {
    return {fmt::format("probably DOS code page 850: {} beyond ASCII, which UTF-8 cannot explain", count),
            Cure::convert, "cp850"};
  }
  return {fmt::format("ASCII, and {} that no common encoding explains", count)};
}

}  // namespace

Verdict judge_encoding(const Subject& subject, const Tally& tally) {
  switch (subject.nature) {
    case Nature::unmarked_utf16le:
      return {"probably UTF-16LE without a byte-order mark: every second byte is NUL", Cure::convert,
              "utf-16le"};
    case Nature::unmarked_utf16be:
      return {"probably UTF-16BE without a byte-order mark: every second byte is NUL", Cure::convert,
              "utf-16be"};
    case Nature::ebcdic:
      return {"probably EBCDIC: most bytes are its spaces, digits and letters", Cure::convert, "ibm037"};
    case Nature::binary: return {"none: this looks like binary data", Cure::none};
    case Nature::text: break;
  }
  const char* mark = subject.has_byte_order_mark ? " with a byte-order mark" : "";
  const uint64_t strays = tally[Kind::invalid];
  if (!subject.has_byte_order_mark && !subject.encoding) {
    if (strays == 0 && tally.multibyte == 0) return {"ASCII"};
    // Text in a code page forms valid UTF-8 now and then by chance, and more often if its bytes come in runs.
    const uint64_t chance = has_runs(tally) ? strays : strays / 50;
    if (tally.multibyte <= chance) return judge_code_page(tally);
  }
  return {fmt::format("{}{}: {} beyond ASCII{}", printable(subject.encoding.value_or("UTF-8")), mark,
                      plural(tally.multibyte, "character"),
                      strays > 0 ? ", and " + plural(strays, "stray byte") : "")};
}

std::string describe_stray(char byte) {
  std::string text;
  for (const char* encoding : {"Windows-1252", "CP437", "CP850", "Macintosh"}) {
    CharDecoder decoder(encoding);
    const Rune rune = decode_byte(decoder, byte);
    if (!is_undefined(rune))
      text += fmt::format("{}{} in {}", text.empty() ? "" : ", ", printable(encode_character(rune.code)),
                          encoding);
  }
  return text;
}

}  // namespace wring::inspect
