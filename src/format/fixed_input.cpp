// Fixed-width records. Text is cut out only when a step asks for it. Typed fields are all read during the
// scan, a column at a time, since any of them can make its record bad.
#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/message.h"
#include "filters/utf8.h"
#include "format/fixed_grid.h"
#include "format/input_formats.h"
#include "format/line_ends.h"
#include "format/mainframe_numbers.h"
#include "format/trim_fields.h"

namespace wring {
namespace {

using Type = FixedField::Type;

bool is_inside_character(std::string_view record, size_t offset) {
  if (offset >= record.size() || !is_continuation(record[offset])) return false;
  for (size_t back = 1; back <= std::min<size_t>(offset, 3); ++back) {
    if (first_rune(record.substr(offset - back)).size > back) return true;
  }
  return false;
}

// What makes a record bad.
struct Flaw {
  enum class Kind : uint8_t { none, split_character, undecodable, cut_in_two, not_its_type };
  uint32_t field = 0;
  Kind kind = Kind::none;
};

// Each record's first flaw.
class Flaws {
 public:
  Flaws(size_t records, Arena& arena) : flaws_(arena.array<Flaw>(records)) {
    std::uninitialized_fill_n(flaws_, records, Flaw());
  }

  void note(size_t row, uint32_t column, Flaw::Kind kind) {
    Flaw& flaw = flaws_[row];
    if (flaw.kind == Flaw::Kind::none || (kind == Flaw::Kind::split_character && flaw.kind != kind))
      flaw = {column, kind};
    any_ = true;
  }
  const Flaw& operator[](size_t row) const { return flaws_[row]; }
  bool any() const { return any_; }

 private:
  Flaw* flaws_;
  bool any_ = false;
};

class FixedScanner final : public Scanner {
 public:
  FixedScanner(const Opening& opening, Heading given)
      : options_(opening.options),
        layout_(*options_.layout),
        decoder_(*options_.decoder),
        framer_(layout_, decoder_.is_ebcdic(), opening),
        longest_record_(layout_.framing == RecordLayout::Framing::lines_or_fixed ? layout_.record_size
                                                                                 : SIZE_MAX) {
    heading = std::move(given);
    for (const FixedField& field : layout_.fields)
      heading.columns.push_back({field.name, {}, field.type != Type::text});
  }

  size_t guess_cut(std::string_view window, uint64_t offset) const override {
    return framer_.guess_cut(window, offset);
  }
  bool walks() const override { return framer_.walks(); }

  Scan scan(const Block& block, Arena& arena) const override {
    const std::span<Frame> frames = framer_.split(block, arena);
    const bool has_wide_chars = decoder_.kind() == FieldDecoder::Kind::utf8 && !is_ascii(block.text);
    const auto* grid =
        arena.make<FixedGrid>(layout_, decoder_, frames.data(), has_wide_chars && layout_.counts_chars);
    Flaws flaws(frames.size(), arena);
    auto** numbers = arena.array<Number*>(layout_.fields.size());
    ArenaList<Number*> kept_numbers(arena);
    for (uint32_t column = 0; column < layout_.fields.size(); ++column) {
      const bool is_typed = layout_.fields[column].type != Type::text;
      numbers[column] = is_typed && block.needed[column] ? arena.array<Number>(frames.size()) : nullptr;
      if (numbers[column] != nullptr) kept_numbers.push_back(numbers[column]);
      const Arena::Scope scope(arena);
      if (!is_typed) {
        check_text(*grid, column, frames, has_wide_chars && !layout_.counts_chars, flaws, arena);
      } else {
        read_typed(*grid, column,
                   {numbers[column] != nullptr ? numbers[column] : arena.array<Number>(frames.size()),
                    frames.size()},
                   flaws, arena);
      }
    }

    if (!flaws.any() && !frames.empty() &&
        std::ranges::all_of(frames, [this](const Frame& frame) { return is_plainly_record(frame); })) {
      size_t consumed = 0;
      for (const Frame& frame : frames) consumed += frame.size;
      return {.grid = grid,
              .records = frames.size(),
              .consumed = consumed,
              .lines = frames.size(),
              .numbers = numbers};
    }
    ScanBuilder builder(block, arena);
    for (size_t row = 0; row < frames.size() && !builder.stopped(); ++row) {
      const Frame frame = frames[row];
      const bool is_record = is_plainly_record(frame) || !set_aside(frame, builder);
      if (is_record && runs_on(*grid, row, frame)) {
        builder.add_bad(frame.text,
                        fmt::format("a line that goes on past the copybook's {}",
                                    plural(longest_record_, layout_.counts_chars ? "character" : "byte")),
                        fmt::format("say lrecl={} if the records have no line ends, or unit=chars if sizes "
                                    "count characters, or end the copybook with a FILLER",
                                    longest_record_),
                        false);
      } else if (is_record && flaws[row].kind != Flaw::Kind::none) {
        reject(*grid, row, frame.text, flaws[row], builder);
      } else if (is_record) {
        if (const size_t to = builder.records(); to != row) {
          frames[to] = frame;
          for (Number* column : kept_numbers.items()) column[to] = column[row];
        }
        builder.add_record();
      }
      builder.pass(frame.size, 1);
    }
    Scan result = builder.finish(grid);
    result.numbers = numbers;
    return result;
  }

 private:
  void check_text(const FixedGrid& grid, uint32_t column, std::span<const Frame> frames, bool may_split,
                  Flaws& flaws, Arena& arena) const {
    const FixedField& field = layout_.fields[column];
    if (field.is_alternative) return;
    for (size_t row = 0; may_split && row < frames.size(); ++row) {
      const std::string_view record = frames[row].text;
      if (is_inside_character(record, field.offset) ||
          is_inside_character(record, field.offset + field.size)) {
        flaws.note(row, column, Flaw::Kind::split_character);
      }
    }
    for (size_t row = 0; decoder_.can_fail() && row < frames.size(); ++row) {
      if (!decoder_.decode(grid.cut(row, field).bytes, arena))
        flaws.note(row, column, Flaw::Kind::undecodable);
    }
  }

  void read_typed(const FixedGrid& grid, uint32_t column, std::span<Number> out, Flaws& flaws,
                  Arena& arena) const {
    const FixedField& field = layout_.fields[column];
    const Rows rows{nullptr, out.size()};
    auto* const stored = arena.array<Field>(rows.count);
    const bool all_whole = grid.cut_all(field, rows, stored);
    for (size_t row = 0; !all_whole && row < rows.count; ++row) {
      if (grid.cut(row, field).is_whole) continue;
      if (!stored[row].missing() && !options_.pads_short && !field.is_alternative)
        flaws.note(row, column, Flaw::Kind::cut_in_two);
      stored[row] = Field();
    }
    const bool may_have_text =
        field.type == Type::number
            ? read_spelled({stored, rows.count}, field, out.data(), arena)
            : read_mainframe_numbers({stored, rows.count}, field, decoder_.is_ebcdic(), out.data());
    if (!may_have_text && options_.missing.empty()) return;
    for (size_t row = 0; row < rows.count; ++row) {
      Number& value = out[row];
      if (!options_.missing.empty() && means_missing(stored[row].view(), field, value, arena))
        value = Number();
      if (!value.is_text()) continue;
      value = Number();
      if (!field.is_alternative) flaws.note(row, column, Flaw::Kind::not_its_type);
    }
  }

  // Returns whether any may be no number.
  bool read_spelled(std::span<const Field> stored, const FixedField& field, Number* out, Arena& arena) const {
    const std::span texts(arena.array<Field>(stored.size()), stored.size());
    std::ranges::copy(stored, texts.begin());
    decoder_.decode_all(texts, arena);
    trim_fields(texts.data(), texts.size());
    if (!read_numbers(texts.data(), texts.size(), options_.decimal_mark.value_or('.'), out) &&
        field.decimals == 0)
      return false;
    for (size_t row = 0; row < texts.size(); ++row) finish_number(texts[row], field, out[row]);
    return true;
  }

  // A sign may follow the digits, and decimals are implied only where no mark is written.
  void finish_number(const Field& text, const FixedField& field, Number& value) const {
    const char mark = options_.decimal_mark.value_or('.');
    if (value.is_text() && text.size > 1 && text.data[0] != '-' && text.data[0] != '+' &&
        (text.view().ends_with('-') || text.view().ends_with('+'))) {
      const Field digits(text.data, text.size - 1);
      if (read_numbers(&digits, 1, mark, &value) || !value.is_decimal()) value.kind = Number::Kind::text;
      if (value.is_decimal() && text.view().ends_with('-'))
        value = Number::decimal(-value.units(), value.scale);
    }
    if (field.decimals == 0 || !value.is_number() ||
        std::find(text.data, text.data + text.size, mark) != text.data + text.size)
      return;
    const Scaled scaled = value.is_decimal() ? Scaled{value.units(), value.scale} : printed_value(value);
    value = with_decimals(scaled.units, scaled.scale + field.decimals);
  }

  // By the field's text, or by its value.
  bool means_missing(std::string_view bytes, const FixedField& field, const Number& value,
                     Arena& arena) const {
    const auto is_listed = [&](std::string_view text) {
      return std::ranges::find(options_.missing, text) != options_.missing.end();
    };
    const bool is_spelled = field.type == Type::number || field.type == Type::zoned;
    Field text(decoder_.decode(bytes, arena).value_or(bytes));
    trim_fields(&text, 1);
    return (is_spelled && is_listed(text.view())) ||
           (value.is_number() && is_listed(format_number(value, arena).view()));
  }

  bool is_plainly_record(const Frame& frame) const {
    return frame.fault == nullptr && frame.text.size() >= layout_.record_size &&
           frame.text.size() <= longest_record_ && options_.csv.dialect.comment.empty() &&
           (frame.text.front() != decoder_.space() || frame.text.back() != decoder_.space());
  }

  bool runs_on(const FixedGrid& grid, size_t row, const Frame& frame) const {
    if (frame.text.size() <= longest_record_) return false;
    const std::string_view rest =
        grid.cut(row, {.name = {}, .offset = longest_record_, .size = frame.text.size()}).bytes;
    return std::ranges::any_of(rest, [](unsigned char byte) { return byte > ' '; });
  }

  // True if the frame is no record, whatever its fields hold.
  bool set_aside(const Frame& frame, ScanBuilder& builder) const {
    const std::string& comment = options_.csv.dialect.comment;
    const std::string_view text = frame.text;
    if (frame.fault != nullptr) {
      builder.add_bad(text, frame.fault,
                      "check recfm=, and that the file was transferred in binary with its descriptors",
                      false);
    } else if (framer_.has_lines()) {
      const bool is_blank =
          text.empty() || (text.back() == decoder_.space() &&
                           text.find_first_not_of(decoder_.space()) == std::string_view::npos);
      const bool is_comment = !comment.empty() && text.starts_with(comment);
      if (!is_comment && (!is_blank || options_.keeps_blank)) return false;
      builder.add_skipped(!is_comment);
    } else if (!framer_.has_fixed_size() || text.size() == layout_.record_size ||
               (options_.pads_short && !std::ranges::all_of(text, ends_line))) {
      return false;
    } else if (std::ranges::all_of(text, ends_line)) {
      builder.add_skipped(true);
    } else {
      builder.add_bad(text,
                      fmt::format("the last record has {} instead of {}", plural(text.size(), "byte"),
                                  layout_.record_size),
                      "check lrecl= and that the file is whole; short=missing fills it in");
    }
    return true;
  }

  void reject(const FixedGrid& grid, size_t row, std::string_view record, const Flaw& flaw,
              ScanBuilder& builder) const {
    const FixedField& field = layout_.fields[flaw.field];
    const std::string_view bytes = grid.cut(row, field).bytes;
    const std::string column =
        fmt::format("{} ({}-{})", printable(field.name), field.offset + 1, field.offset + field.size);
    if (flaw.kind == Flaw::Kind::split_character) {
      builder.add_bad(record, fmt::format("column {} starts or ends inside a character", column),
                      "say unit=chars if positions count characters, or give encoding=", false);
    } else if (flaw.kind == Flaw::Kind::undecodable) {
      builder.add_bad(
          record, fmt::format("column {} holds {}, which is not valid in its encoding", column, show(bytes)),
          "check encoding= and unit=");
    } else if (flaw.kind == Flaw::Kind::cut_in_two) {
      builder.add_bad(record, fmt::format("the record ends inside column {}", column),
                      "short=missing makes such a value missing");
    } else {
      const bool is_spelled =
          field.type != Type::packed && field.type != Type::binary && !decoder_.is_ebcdic();
      std::string value = is_spelled ? show(bytes) : "hex ";
      for (const unsigned char byte : bytes.substr(0, is_spelled ? 0 : 40))
        value += fmt::format("{:02X}", byte);
      builder.add_bad(record,
                      fmt::format("column {} holds {}, which is no {}number", column, value,
                                  field.type == Type::packed  ? "packed "
                                  : field.type == Type::zoned ? "zoned "
                                                              : ""),
                      "check the positions, lrecl= and encoding=; missing= names texts that mean missing");
    }
  }

  const FormatOptions& options_;
  const RecordLayout& layout_;
  const FieldDecoder& decoder_;
  Framer framer_;
  size_t longest_record_;  // A copybook, unlike fixed=, describes all of it.
};

// skip= counts records, of whatever kind.
void pass_records(const Opening& opening, Heading& heading) {
  const Framer framer(*opening.options.layout, opening.options.decoder->is_ebcdic(), opening);
  const std::vector<bool> none;
  for (uint64_t left = opening.options.csv.skip.value_or(0); left > 0;) {
    const bool at_end = !opening.bytes.fill();
    const std::string_view text = opening.bytes.buffered();
    Arena arena;
    for (const Frame& frame :
         framer.split({at_end ? text : without_open_line_end(text), at_end, none}, arena)) {
      if (frame.fault != nullptr || left == 0) return;
      opening.bytes.consume(frame.size);
      heading.bytes += frame.size;
      ++heading.lines;
      --left;
    }
    if (at_end) return;
  }
}

}  // namespace

std::unique_ptr<Scanner> open_fixed(const Opening& opening) {
  Heading heading;
  const RecordLayout::Framing framing = opening.options.layout->framing;
  const bool is_text =
      framing == RecordLayout::Framing::lines || framing == RecordLayout::Framing::lines_or_fixed;
  if (is_text && !opening.options.decoder->is_ebcdic() &&
      Framer(*opening.options.layout, false, opening).has_lines()) {
    heading = pass_preamble(opening);
  } else {
    pass_records(opening, heading);
  }
  return std::make_unique<FixedScanner>(opening, std::move(heading));
}

}  // namespace wring
