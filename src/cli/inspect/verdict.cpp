#include "cli/inspect/verdict.h"

#include <numeric>

#include "base/error.h"
#include "base/message.h"
#include "filters/char_decoder.h"

namespace wring::inspect {
namespace {

using Cure = Verdict::Cure;

// How many of the strays are accented letters or usual signs in a code page; nothing if one is undefined
// there.
std::optional<uint64_t> fit_of(const std::string& encoding, const Tally& tally) {
  constexpr std::u32string_view kUsualSigns = U"€£¥¢©®™°±§«»‘’“”„…–—•·½¼¾²³µºª¿¡´\xA0\xADšžœŠŽŒ";
  CharDecoder decoder(encoding);
  uint64_t fit = 0;
  for (size_t i = 0; i < tally.strays.size(); ++i) {
    if (tally.strays[i] == 0) continue;
    const std::optional<char32_t> code = decoder.code_of(static_cast<char>(0x80 + i));
    if (!code) return std::nullopt;
    if ((*code >= 0xC0 && *code <= 0xFF) || kUsualSigns.find(*code) != std::u32string_view::npos)
      fit += tally.strays[i];
  }
  return fit;
}

// Western accents stand alone among ASCII letters; other scripts fill whole words.
bool has_runs(const Tally& tally) {
  return tally[Kind::invalid] >= 8 && tally.strays_in_runs * 100 > tally[Kind::invalid] * 55;
}

// Beside valid UTF-8, only small accented letters and typographic quotes and dashes make a case for a code
// page.
bool mixes_in_windows_1252(const Tally& tally) {
  const auto between = [&](size_t first, size_t last) {
    return std::accumulate(tally.strays.begin() + first - 0x80, tally.strays.begin() + last - 0x7F,
                           uint64_t{0});
  };
  return (between(0x91, 0x97) + between(0xE0, 0xFC)) * 2 > tally[Kind::invalid] && !has_runs(tally) &&
         fit_of("windows-1252", tally);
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
  const bool may_be_other = !subject.has_byte_order_mark && !subject.encoding;
  if (may_be_other && strays == 0 && tally.multibyte == 0) return {"ASCII"};
  // Bytes that come in runs often form valid UTF-8 by chance.
  if (may_be_other && tally.multibyte <= (has_runs(tally) ? strays : 0)) return judge_code_page(tally);
  const std::string valid =
      fmt::format("{}{}: {} beyond ASCII", printable(subject.encoding.value_or("UTF-8")), mark,
                  plural(tally.multibyte, "character"));
  if (mixes_in_windows_1252(tally)) {
    return {fmt::format("{}, and {} probably in Windows-1252", valid, plural(strays, "byte")),
            Cure::convert_strays, "windows-1252"};
  }
  return {strays > 0 ? fmt::format("{}, and {}", valid, plural(strays, "stray byte")) : valid};
}

std::string describe_stray(char byte) {
  std::string text;
  std::optional<char32_t> last;
  for (const char* encoding : {"Windows-1252", "CP437", "CP850"}) {
    const std::optional<char32_t> code = CharDecoder(encoding).code_of(byte);
    if (!code) continue;
    text += code == last ? " and " : (text.empty() ? "" : ", ") + printable(encode_character(*code)) + " in ";
    text += encoding;
    last = code;
  }
  return text;
}

}  // namespace wring::inspect
