// The fix is a pipeline of up to three stages: convert and drop characters, make no-break spaces plain, and
// read the records again. It writes a new file in the current folder, and never touches the input.
#include "cli/inspect/advice.h"

#include <algorithm>

#include "base/error.h"
#include "base/message.h"
#include "filters/utf8.h"

namespace wring::inspect {
namespace {

using Cure = Verdict::Cure;
using Words = std::vector<std::string>;

std::string joined(const Words& words, std::string_view between) {
  std::string text;
  for (const std::string& word : words) {
    if (!word.empty()) text.append(text.empty() ? "" : between).append(word);
  }
  return text;
}

// As shell_quote(), but a word that is not safe on a terminal is spelled in escapes, which bash and zsh read.
std::string shell_word(std::string_view word) {
  if (printable(word) == word) return shell_quote(word);
  std::string text = "$'";
  for (const uint8_t byte : word) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\';
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02X}", byte);
  }
  return text + "'";
}

class Advisor {
 public:
  explicit Advisor(const Case& found) : found_(found), subject_(found.subject), tally_(found.tally) {
    name_outputs();
  }

  std::string run() {
    if (subject_.damage) {
      const std::string salvage = joined({"wring cat", source(), ">", stem_ + ".partial" + ending_}, " ");
      return "No command restores what is missing: get a new copy, or name the right --encoding if that "
             "failed.\n"
             "To save the part that can be read:\n  " +
             salvage + "\n";
    }
    if (found_.verdict.cure == Cure::none)
      return "This is not text, so there is nothing to scrub. To see its bytes:\n  " +
             joined({"wring hex -l 256", source()}, " ") + "\n";
    if (found_.verdict.cure == Cure::ask) {
      return "Convert it, and delete nothing. Ask its maker for the encoding, or try windows-1251, "
             "windows-1253,\n"
             "shift_jis or gbk as NAME:\n  " +
             joined({"wring cat --encoding NAME", source(), "-o", output(false)}, " ") + "\n";
    }
    if (subject_.nature == Nature::text) {
      plan_characters();
      plan_records();
    } else {
      remarks_ =
          subject_.nature == Nature::ebcdic
              ? "Packed or binary fields do not survive conversion: read those with copybook= or fixed=.\n"
              : "";
    }
    if (converts() || converts_strays())
      remarks_ += "Convert it: dropping the invalid bytes would lose letters.\n";
    const std::string fix = command();
    return fix.empty() ? remarks_ : remarks_ + "To fix it:\n  " + fix + "\n";
  }

 private:
  bool converts() const { return found_.verdict.cure == Cure::convert; }
  bool converts_strays() const { return found_.verdict.cure == Cure::convert_strays; }
  bool has(Kind kind) const { return tally_[kind] > 0; }
  bool will_become(uint8_t stray) const {
    return found_.verdict.encoding == "windows-1252" && tally_.strays[stray - 0x80] > 0;
  }

  // Names are cut down to characters that mean nothing to a shell or in a program's string.
  void name_outputs() {
    std::string name = subject_.inner_name.substr(subject_.inner_name.rfind('/') + 1);
    if (found_.input.text == "-" && !member()) name = subject_.table ? "input.csv" : "input";
    const bool shows = printable(name) == name;
    std::erase_if(name, [&](unsigned char byte) {
      return !(std::isalnum(byte) != 0 || byte == '.' || byte == '_' || byte == '-' ||
               (byte >= 0x80 && shows));
    });
    name.erase(0, name.find_first_not_of(".-"));
    const size_t dot = std::min(name.rfind('.'), name.size());
    stem_ = dot == 0 ? "input" : name.substr(0, dot);
    ending_ = name.substr(dot);
    const std::string& path = found_.input.text;
    std::string unpacked = path;
    if (!subject_.containers.empty() && !member()) take_codec_suffix(unpacked);
    codec_ending_ = path.substr(unpacked.size());
  }

  std::optional<std::string> member() const {
    const std::string prefix = (found_.input.text == "-" ? "standard input" : found_.input.text) + ":";
    if (!found_.input.member || !subject_.name.starts_with(prefix)) return std::nullopt;
    std::string glob;
    for (const char byte : subject_.name.substr(prefix.size())) {
      if (std::string_view("*?[\\").find(byte) != std::string_view::npos) glob += '\\';
      glob += byte;
    }
    return glob;
  }

  std::string path() const {
    const std::string& text = found_.input.text;
    return text == "-" ? "" : shell_word(text.starts_with('-') ? "./" + text : text);
  }

  std::string source() const {
    const std::optional<std::string> glob = member();
    return joined({found_.input.raw ? "--raw" : "", glob ? "--member " + shell_word(*glob) : "", path()},
                  " ");
  }

  std::string output(bool of_records) const {
    const bool has_tabs = subject_.table && subject_.table->layout.dialect.delimiter == '\t';
    return stem_ + ".clean" + (!of_records ? ending_ : has_tabs ? ".tsv" : ".csv") + codec_ending_;
  }

  void plan_characters() {
    if (has(Kind::invalid) && found_.verdict.cure == Cure::scrub) dropped_.emplace_back("invalid");
    if (has(Kind::cntrl)) dropped_.emplace_back("cntrl");
    if (has(Kind::invisible) || will_become(0xAD)) dropped_.emplace_back("invisible");
    spaces_nbsp_ = has(Kind::nbsp) || will_become(0xA0);
  }

  void plan_records() {
    if (subject_.doubt && !subject_.suggested_skip) {
      remarks_ +=
          "The header must be mended by hand, so the records were not checked; --skip N passes over it.\n";
    }
    if (!subject_.table) {
      if (has(Kind::eol) && tally_.line_ends[static_cast<size_t>(LineEnd::cr)] == 0) {
        dropped_.emplace_back("cr");
      } else if (has(Kind::eol)) {
        program_ = fmt::format("read format=lines | write \"{}\" format=lines", output(false));
      }
      return;
    }
    const bool trims = has(Kind::space) || tally_.needs_trim;
    const bool rejects = tally_.unscrubbable > 0;
    if (!trims && !rejects && !has(Kind::eol) && !has(Kind::header) && !subject_.suggested_skip) return;
    const std::optional<uint64_t> skip =
        subject_.suggested_skip ? subject_.suggested_skip : found_.options.skip;
    const bool ignores_quotes = tally_.has_open_quote && !tally_.has_quoted_field;
    const std::string rejects_path = stem_ + ".rejects.csv";
    const std::string read = joined(
        {"read", found_.options.delimiter ? "delimiter=" + literal({&*found_.options.delimiter, 1}) : "",
         skip ? fmt::format("skip={}", *skip) : "", trims ? "trim=true" : "",
         ignores_quotes ? "quote=none" : "", rejects ? fmt::format("rejects=\"{}\"", rejects_path) : ""},
        " ");
    const std::string write = fmt::format("write \"{}\"{}", output(true),
                                          subject_.usual_line_end == LineEnd::crlf ? " eol=crlf" : "");
    program_ =
        joined({read, has(Kind::header) ? header_filter(subject_.table->layout.names) : "", write}, " | ");
    if (subject_.suggested_skip)
      remarks_ += "The fix takes what stands above the table for a title, and leaves it out.\n";
    if (rejects)
      remarks_ += fmt::format("Records that cannot be read go to {}, to be mended by hand.\n", rejects_path);
  }

  // A string literal of the language.
  static std::string literal(std::string_view text) {
    std::string result = "\"";
    for (const char byte : text) {
      const bool is_plain = static_cast<uint8_t>(byte) >= ' ' &&
                            std::string_view("\"\\$'").find(byte) == std::string_view::npos;
      result += is_plain ? std::string(1, byte) : fmt::format("\\x{:02X}", static_cast<uint8_t>(byte));
    }
    return result + "\"";
  }

  // A record whose first few fields are their own columns' names is the header again.
  std::string header_filter(const Words& names) {
    constexpr size_t kMostCompared = 3;
    Words tests;
    for (const std::string& name : names) {
      const bool survives = printable(name) == name && name.find('`') == std::string::npos &&
                            (is_ascii(name) || !has(Kind::mojibake));
      const bool is_original = subject_.table && subject_.table->header.find(name) != std::string::npos;
      if (tests.size() < kMostCompared && survives && is_original)
        tests.push_back(fmt::format("`{}` != {}", name, literal(name)));
    }
    if (tests.empty()) remarks_ += "The repeated headers must be removed by hand.\n";
    return tests.empty() ? "" : "where " + joined(tests, " or ");
  }

  std::string command() const {
    Words stages;
    if (!dropped_.empty() || has_repairs() || converts_strays()) {
      stages.push_back(joined({"wring scrub", has_repairs() ? "--repair" : "",
                               converts_strays() ? "--strays " + found_.verdict.encoding : "",
                               dropped_.empty() ? "" : "--drop " + joined(dropped_, ",")},
                              " "));
    }
    if (spaces_nbsp_) stages.emplace_back("wring scrub --drop nbsp --replace ' '");
    const std::string encoding = converts() ? found_.verdict.encoding : found_.options.encoding.value_or("");
    const bool reads_itself = !program_.empty() && encoding.empty() && source() == path();
    if (stages.empty() && !reads_itself) {
      if (program_.empty() && encoding.empty()) return "";
      stages.emplace_back("wring cat");
    }
    if (!program_.empty()) stages.push_back("wring " + shell_word(program_));
    stages.front() =
        joined({stages.front(), encoding.empty() ? "" : "--encoding " + shell_word(encoding), source()}, " ");
    if (program_.empty()) stages.back() += " -o " + output(false);
    return joined(stages, " | ");
  }

  bool has_repairs() const { return has(Kind::mojibake) && subject_.nature == Nature::text; }

  const Case& found_;
  const Subject& subject_;
  const Tally& tally_;
  std::string stem_;
  std::string ending_;
  std::string codec_ending_;
  Words dropped_;
  bool spaces_nbsp_ = false;
  std::string program_;
  std::string remarks_;
};

}  // namespace

std::string advise(const Case& found) { return Advisor(found).run(); }

}  // namespace wring::inspect
