// What inspect looks for, and what it counts.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace wring::inspect {

enum class Kind : uint8_t {
  invalid,
  cntrl,
  invisible,
  nbsp,
  mojibake,
  ragged,
  quote,
  eol,
  space,
  header,
  oversize,
  layout,
  damage
};

struct KindInfo {
  const char* name;
  const char* noun;  // Takes an s in the plural.
  const char* rest;
};

constexpr std::array<KindInfo, 13> kKinds = {{
    {"invalid", "byte", " outside UTF-8"},
    {"cntrl", "control character", ""},
    {"invisible", "invisible character", ""},
    {"nbsp", "no-break space", ""},
    {"mojibake", "character", " encoded as UTF-8 twice"},
    {"ragged", "record", " with the wrong number of fields"},
    {"quote", "record", " with a misplaced quote"},
    {"eol", "line end", " unlike the first"},
    {"space", "value", " with spaces around"},
    {"header", "repeat", " of the header"},
    {"oversize", "record", " too long to check"},
    {"layout", "doubt", " about the header"},
    {"damage", "failure", " to read on"},
}};

inline const KindInfo& info_of(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

enum class LineEnd : uint8_t { lf, crlf, cr, crcrlf };
constexpr std::array<const char*, 4> kLineEndNames = {"LF", "CRLF", "CR", "CR CR LF"};

inline LineEnd line_end_of(const char* at, size_t size) {
  return size == 1 ? (*at == '\n' ? LineEnd::lf : LineEnd::cr) : size == 2 ? LineEnd::crlf : LineEnd::crcrlf;
}

// Sums over any stretch of a stream.
struct Tally {
  std::array<uint64_t, kKinds.size()> findings = {};
  std::array<uint64_t, kLineEndNames.size()> line_ends = {};  // Outside quotes.
  uint64_t lines = 0;                                         // All line ends.
  uint64_t records = 0;                                       // Bad ones too.
  uint64_t blank = 0;
  uint64_t multibyte = 0;  // Valid characters beyond ASCII.

  // Evidence for the advice.
  std::array<uint64_t, 128> strays = {};  // By byte, from 0x80.
  uint64_t strays_in_runs = 0;            // Followed by another byte from 0x80 on.
  uint64_t unscrubbable = 0;              // Bad records that dropping bad characters would not cure.
  bool has_quoted_field = false;
  bool has_open_quote = false;
  bool needs_trim =
      false;  // Other than for `space`: after a closing quote, or once no-break spaces are plain.

  uint64_t& operator[](Kind kind) { return findings[static_cast<size_t>(kind)]; }
  uint64_t operator[](Kind kind) const { return findings[static_cast<size_t>(kind)]; }
  bool is_clean() const { return findings == decltype(findings){}; }
  void add(const Tally& other);
};

// Trouble in a piece of text, from whose start `at` and `line` count.
struct Finding {
  Kind kind;
  size_t at;
  size_t size;
  size_t fields = 0;  // Of a ragged record.
  bool opens_quote = false;
  uint64_t line = 0;
  std::optional<size_t> column = {};
};

}  // namespace wring::inspect
