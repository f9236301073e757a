#include <algorithm>

#include "base/message.h"
#include "format/field_decoder.h"
#include "format/record_layout.h"
#include "steps/read/request.h"

namespace wring {
namespace {

using Framing = RecordLayout::Framing;
using Kind = FieldDecoder::Kind;

RecordLayout read_copybook(const std::string& path) {
  constexpr size_t kLargest = 16 * kMiB;
  InputSpec spec;
  spec.text = path;
  spec.decode_bom = true;
  const std::unique_ptr<Input> input = open_input(spec);
  std::optional<Stream> stream = input->next();
  if (!stream) throw UsageError("{} is empty", printable(path));
  Lookahead bytes(std::move(stream->bytes));
  if (starts_with(bytes, "\xEF\xBB\xBF")) bytes.consume(3);
  while (bytes.buffered().size() <= kLargest && bytes.fill()) {
  }
  if (bytes.buffered().size() > kLargest)
    throw UsageError("{} is over 16M, so it can be no copybook", printable(path));
  return parse_copybook(bytes.buffered(), path);
}

void apply_framing(const Options& given, bool is_ebcdic, RecordLayout& layout) {
  const bool has_bytes = std::ranges::any_of(layout.fields, [](const FixedField& field) {
    return field.type == FixedField::Type::packed || field.type == FixedField::Type::binary;
  });
  const std::optional<size_t> recfm = given.choice("recfm", {"f", "fb", "v", "vb"});
  const std::optional<uint64_t> lrecl = given.size("lrecl");
  if (recfm >= 2U) {
    layout.framing = recfm == 2U ? Framing::variable : Framing::blocked;
  } else if (lrecl) {
    check_option(given, "lrecl", [&](const std::string&) {
      if (*lrecl < layout.record_size)
        throw UsageError("the columns need {} bytes, more than lrecl= gives", layout.record_size);
      if (*lrecl > kMaxRecordSize) throw UsageError("lrecl= is over the limit of 256M a record");
    });
    layout.framing = Framing::fixed;
    layout.record_size = *lrecl;
  } else if (given.find("copybook") != nullptr) {
    layout.framing = recfm || has_bytes || is_ebcdic ? Framing::fixed : Framing::lines_or_fixed;
  } else if (recfm || has_bytes) {
    throw ProgramError(given.find(recfm ? "recfm" : "fixed")->span,
                       "{}; give the length of the records with lrecl=, or say recfm=v",
                       recfm
                           ? "these records have no line ends"
                           : "packed and binary fields can hold any byte, so line ends cannot part records");
  }
}

}  // namespace

void apply_layout_options(const Options& given, ReadRequest& request) {
  auto decoder = std::make_shared<const FieldDecoder>(request.options.encoding);
  request.is_ebcdic = decoder->is_ebcdic();
  std::optional<RecordLayout> layout;
  check_option(given, "fixed", [&](const std::string& text) { layout = parse_fixed_layout(text); });
  check_option(given, "copybook", [&](const std::string& path) {
    if (layout) throw UsageError("give either fixed= or copybook=");
    layout = read_copybook(path);
  });
  const auto refuse = [&](std::initializer_list<const char*> names, const char* why) {
    for (const char* name : names)
      check_option(given, name, [&](const std::string&) { throw UsageError("{}= {}", name, why); });
  };
  if (!layout) return refuse({"lrecl", "recfm", "unit"}, "needs the columns, from fixed= or copybook=");
  refuse({"delimiter", "quote", "escape", "names"}, "has no meaning for fixed columns");
  if (given.flag("header") == true)
    refuse({"header"}, "has no meaning for fixed columns; skip=1 passes over a line");

  layout->counts_chars = given.choice("unit", {"bytes", "chars"}) == 1U;
  apply_framing(given, decoder->is_ebcdic(), *layout);
  if (layout->framing == Framing::blocked)
    refuse({"skip"}, "cannot start inside a block; use the skip step after read");
  // Where positions are not bytes of the file anyway, the whole stream becomes UTF-8 first.
  const bool has_lines = layout->framing == Framing::lines;
  request.transcodes = has_lines && (!request.options.encoding || decoder->kind() == Kind::wide ||
                                     (decoder->kind() == Kind::multi_byte && layout->counts_chars));
  if (request.transcodes) decoder = std::make_shared<const FieldDecoder>(std::nullopt);
  if (layout->counts_chars && decoder->kind() > Kind::single_byte)
    refuse({"unit"}, "cannot count characters in records of this encoding that have no line ends");
  if (!has_lines || decoder->kind() != Kind::utf8)
    refuse({"scrub"}, "would move the fields of these records; use the scrub step after read");

  request.format = &*std::ranges::find(input_formats(), &open_fixed, &InputFormat::open);
  request.options.layout = std::make_shared<const RecordLayout>(std::move(*layout));
  request.options.decoder = std::move(decoder);
}

}  // namespace wring
