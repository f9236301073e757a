#include "expr/regex.h"

#include <re2/re2.h>

#include "base/message.h"
#include "base/settings.h"
#include "expr/simple_regex.h"

namespace wring {
namespace {

RE2::Options quiet_options() {
  RE2::Options options;
  options.set_log_errors(false);
  return options;
}

}  // namespace

struct Regex::Engines {
  explicit Engines(std::string_view pattern)
      : general(re2::StringPiece(pattern.data(), pattern.size()), quiet_options()) {}

  RE2 general;
  std::optional<SimpleRegex> simple;
  size_t searches = 0;
  std::vector<re2::StringPiece> pieces;
};

Regex::Regex(std::string_view pattern) : engines_(std::make_unique<Engines>(pattern)) {}
Regex::~Regex() = default;

std::string Regex::fault() const {
  const RE2& general = engines_->general;
  if (general.ok()) return "";
  const bool unsupported =
      general.error_code() == RE2::ErrorBadPerlOp || general.error_code() == RE2::ErrorBadEscape;
  return printable(general.error().substr(0, 100)) +
         (unsupported ? "; the syntax is RE2's, which has no lookaround or backreferences"
                      : "; .* matches any text, and \\ before a symbol matches the symbol itself");
}

size_t Regex::groups() const { return engines_->general.NumberOfCapturingGroups(); }

bool Regex::search(std::string_view padded, bool ascii, size_t from, std::span<std::string_view> found) {
  // Translating costs more than a few searches do.
  constexpr size_t kWorthTranslating = 64;
  Engines& engines = *engines_;
  if (++engines.searches == kWorthTranslating && settings().simd)
    engines.simple = SimpleRegex::translate(engines.general.pattern());
  if (ascii && engines.simple) {
    if (const auto matched = engines.simple->search(padded, from, found)) return *matched;
  }
  engines.pieces.resize(found.size());
  const bool matched =
      engines.general.Match(re2::StringPiece(padded.data(), padded.size()), from, padded.size(),
                            RE2::UNANCHORED, engines.pieces.data(), static_cast<int>(found.size()));
  for (size_t i = 0; matched && i < found.size(); ++i) {
    const re2::StringPiece& piece = engines.pieces[i];
    found[i] = piece.data() != nullptr ? std::string_view(piece.data(), piece.size()) : padded.substr(0, 0);
  }
  return matched;
}

}  // namespace wring
