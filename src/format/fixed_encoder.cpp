// Fixed columns, in the layouts that the reader takes. Nothing is ever cut or rounded to fit.
#include <algorithm>

#include "base/message.h"
#include "base/settings.h"
#include "data/spelling.h"
#include "filters/utf8.h"
#include "format/encoder.h"
#include "format/record_layout.h"
#include "format/transcoding.h"
#include "io/encoding.h"

namespace wring {
namespace {

using Type = FixedField::Type;

struct Slot : FixedField {
  size_t column = 0;
  size_t gap = 0;  // Positions since the field before.
};

class FixedEncoder : public Encoder {
 public:
  FixedEncoder(const Schema& schema, const EncoderOptions& options)
      : schema_(schema), encoding_(options.encoding), counts_characters_(options.widths_in_characters) {
    const Span span = options.fixed->span;
    RecordLayout layout;
    try {
      layout = parse_fixed_layout(options.fixed->value);
    } catch (const UsageError& error) {
      throw ProgramError(span, "{}", error.what());
    }
    std::ranges::sort(layout.fields, {}, &FixedField::offset);
    size_t end = 0;
    for (const FixedField& field : layout.fields) {
      if (field.offset < end) {
        throw ProgramError(span, "in fixed=, {} overlaps {}", printable(field.name),
                           printable(slots_.back().name));
      }
      if ((field.type == Type::packed || field.type == Type::binary) && !options.record_length) {
        throw ProgramError(span, "{} may hold any byte, so its records can have no line ends; add lrecl={}",
                           printable(field.name), layout.record_size);
      }
      slots_.push_back({field, schema.index_of(field.name, span), field.offset - end});
      end = field.offset + field.size;
    }
    const size_t length = options.record_length.value_or(end);
    if (length < end || length > kMaxRecordSize)
      throw ProgramError(span, "lrecl= must be from {} to 256M for this layout", end);
    last_gap_ = length - end;

    if (encoding_) converter_.emplace(*encoding_);
    space_ = converted(" ", 0, slots_[0]);
    if (!options.record_length) line_end_ = converted(options.line_end(), 0, slots_[0]);
  }

  void encode(const Batch& batch, Buffer& out, size_t* ends, Arena& arena) override {
    auto** columns = arena.array<const Field*>(slots_.size());
    for (size_t i = 0; i < slots_.size(); ++i) columns[i] = batch.fields(slots_[i].column, arena);
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t i = 0; i < slots_.size(); ++i) {
        pad(slots_[i].gap, out);
        append_field(columns[i][row], row, slots_[i], out);
      }
      pad(last_gap_, out);
      out.append(line_end_);
      if (ends != nullptr) ends[row] = out.size();
    }
  }
  bool can_fail() const override { return true; }
  std::string header() override { return converter_ ? std::string(converter_->preamble()) : ""; }

 private:
  void append_field(const Field& value, size_t row, const Slot& slot, Buffer& out) {
    if (value.missing()) {
      if (slot.type != Type::binary) return pad(slot.size, out);
      throw RowError(row, "column {}: a binary field cannot be missing; fill it with coalesce()",
                     printable(slot.name));
    }
    if (slot.type == Type::text) return append_text(value.view(), value, row, slot, out);
    Spelling spelling;
    const char mark = mark_of(value, schema_[slot.column].decimal.mark);
    if (!scan_number(value, mark, spelling))
      reject(value, row, slot, "is no number; read it with missing= or decimal=, or use number()");
    if (slot.type == Type::number && slot.decimals == 0) {
      text_ = value.view();
      std::ranges::replace(text_, mark, '.');
      return append_text(text_, value, row, slot, out);
    }
    const bool negative = spelling.negative && spelling.digits() > 0;
    spell_units(spelling, value, row, slot);
    if (slot.type == Type::packed) return append_packed(negative, value, row, slot, out);
    if (slot.type == Type::binary) return append_binary(negative, value, row, slot, out);
    if (slot.type == Type::zoned) {
      // Converted to EBCDIC, these letters have the sign in their zone.
      const std::string_view signed_digits = negative ? "}JKLMNOPQR" : "{ABCDEFGHI";
      text_.back() = signed_digits[text_.back() - '0'];
      if (text_.size() < slot.size) text_.insert(0, slot.size - text_.size(), '0');
    } else if (negative) {
      text_.insert(0, 1, '-');
    }
    append_text(text_, value, row, slot, out);
  }

  // Leaves in text_ the digits of the value with the slot's decimals implied.
  void spell_units(const Spelling& spelling, const Field& value, size_t row, const Slot& slot) {
    text_.assign(spelling.whole).append(spelling.significant_fraction());
    int64_t zeros = slot.decimals - spelling.scale();
    for (; zeros < 0 && text_.ends_with('0'); ++zeros) text_.pop_back();
    if (text_.empty()) {
      text_ = "0";
    } else if (zeros >= 0) {
      text_.append(zeros, '0');
    } else {
      reject(value, row, slot, fmt::format("has more than {}; round() it", plural(slot.decimals, "decimal")));
    }
  }

  void append_text(std::string_view text, const Field& value, size_t row, const Slot& slot, Buffer& out) {
    const auto is_line_end = [](char byte) { return byte == '\n' || byte == '\r'; };
    if (!line_end_.empty() && std::ranges::count_if(text, is_line_end) > 0) {
      reject(value, row, slot, "holds a line end, which would cut its record in two; replace() it");
    }
    const std::string_view bytes = converted(text, row, slot);
    size_t width = converter_ ? bytes.size() / space_.size() : bytes.size();
    if (counts_characters_) {
      if (!is_utf8(text)) throw_unencodable(row, slot.name, text, "characters");
      width = text.size() - std::ranges::count_if(text, is_continuation);
    }
    if (width > slot.size) reject_width(value, row, slot);
    if (slot.type != Type::text) pad(slot.size - width, out);
    out.append(bytes);
    if (slot.type == Type::text) pad(slot.size - width, out);
  }

  void append_packed(bool negative, const Field& value, size_t row, const Slot& slot, Buffer& out) {
    if (text_.size() >= 2 * slot.size) reject_width(value, row, slot);
    text_.insert(0, 2 * slot.size - 1 - text_.size(), '\0');
    text_ += negative ? '\xD' : '\xC';
    for (size_t at = 0; at < text_.size(); at += 2)
      out.push_back(static_cast<char>(text_[at] << 4 | (text_[at + 1] & 0xF)));
  }

  void append_binary(bool negative, const Field& value, size_t row, const Slot& slot, Buffer& out) {
    if (text_.size() > kMaxDigits) reject_width(value, row, slot);
    Int128 units = 0;
    for (const char digit : text_) units = units * 10 + (digit - '0');
    if (negative) units = -units;
    if (units >> (8 * slot.size - 1) != (negative ? -1 : 0)) reject_width(value, row, slot);
    for (size_t byte = slot.size; byte-- > 0;) out.push_back(static_cast<char>(units >> (8 * byte)));
  }

  // Valid until the next call.
  std::string_view converted(std::string_view text, size_t row, const Slot& slot) {
    if (!converter_) return text;
    bytes_.clear();
    if (converter_->encode(text, bytes_) != text.size()) throw_unencodable(row, slot.name, text, *encoding_);
    return bytes_.view();
  }

  void pad(size_t positions, Buffer& out) const {
    if (space_.size() == 1) return out.commit(std::fill_n(out.prepare(positions), positions, space_[0]));
    for (; positions > 0; --positions) out.append(space_);
  }

  [[noreturn]] static void reject(const Field& value, size_t row, const Slot& slot, std::string_view why) {
    throw RowError(row, "column {}: {} {}", printable(slot.name), show(value.view()), why);
  }
  [[noreturn]] static void reject_width(const Field& value, size_t row, const Slot& slot) {
    reject(value, row, slot,
           fmt::format("is too wide for positions {}-{}; widen them in fixed=", slot.offset + 1,
                       slot.offset + slot.size));
  }

  const Schema& schema_;
  std::optional<std::string> encoding_;
  bool counts_characters_;
  std::optional<TextEncoder> converter_;
  std::vector<Slot> slots_;
  size_t last_gap_ = 0;
  std::string space_;
  std::string line_end_;
  std::string text_;
  Buffer bytes_;
};

}  // namespace

std::unique_ptr<Encoder> make_fixed_encoder(const Schema& schema, const EncoderOptions& options) {
  return std::make_unique<FixedEncoder>(schema, options);
}

}  // namespace wring
