// ReadStat pushes values from one thread. They are packed into rows for the workers, which format only the
// columns that are used. A row is its size, a slot for each column (a double, or a text's place), then the
// texts.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/message.h"
#include "data/date.h"
#include "format/input_formats.h"
#include "format/sas_library.h"
#include "format/stored_stream.h"
#include "io/read_ahead.h"

namespace wring {
namespace {

using namespace std::string_view_literals;

enum class Shown : uint8_t { text, number, date, datetime, time };

struct TextSlot {
  uint32_t offset;
  uint32_t size;
};
constexpr size_t kSlotSize = 8;

size_t slot_offset(size_t column) { return sizeof(uint32_t) + column * kSlotSize; }

Shown shown_as(const SasVariable& variable) {
  if (variable.is_text) return Shown::text;
  std::string format = variable.format.substr(0, variable.format.find_last_not_of("0123456789.") + 1);
  for (char& byte : format) byte = static_cast<char>(std::toupper(static_cast<unsigned char>(byte)));
  const auto starts_as = [&](std::initializer_list<std::string_view> stems) {
    return std::ranges::any_of(stems, [&](std::string_view stem) { return format.starts_with(stem); });
  };
  const auto is_one_of = [&](std::string_view list) {
    return list.find(' ' + format + ' ') != std::string_view::npos;
  };
  if (is_one_of(" DATETIME DATEAMPM MDYAMPM DTDATE DTMONYY DTWKDATX DTYEAR DTYYQC EURDFDT ") ||
      starts_as({"E8601D", "B8601D", "IS8601D", "NLDATM", "E8601LX", "B8601LX"})) {
    return format.ends_with("8601DA") ? Shown::date : Shown::datetime;
  }
  if (is_one_of(" TIME TIMEAMPM HHMM HOUR MMSS TOD ") ||
      starts_as({"E8601T", "B8601T", "IS8601T", "E8601LZ", "B8601LZ", "NLTIM"}))
    return Shown::time;
  const bool is_date = is_one_of(
                           " DATE DAY DOWNAME JULDAY JULIAN MONNAME MONTH MONYY QTR QTRR WEEKDATE WEEKDATX "
                           "WEEKDAY WEEKU WEEKV WEEKW "
                           "WORDDATE WORDDATX YEAR YYMON MINGUO NENGO ") ||
                       starts_as({"DDMMYY", "MMDDYY", "YYMM", "MMYY", "YYQ", "YYWEEK", "NLDATE", "EURDF"});
  return is_date ? Shown::date : Shown::number;
}

// What no date or time can show stays a number.
Field format_value(double value, Shown shown, Arena& arena) {
  constexpr double kLargestSeconds = 1e12;
  if (!std::isfinite(value)) return {};
  if (shown != Shown::number && std::abs(value) < kLargestSeconds) {
    const bool is_negative_time = shown == Shown::time && value < 0;
    const double size = is_negative_time ? -value : value;
    const double seconds = std::floor(size + 0.5e-6);
    const auto whole = static_cast<int64_t>(seconds);
    const auto nanoseconds =
        static_cast<uint32_t>(std::clamp(std::round((size - seconds) * 1e6), 0.0, 999999.0)) * 1000;
    char* const begin = arena.text(kMaxDatetimeSize);
    char* end = begin;
    if (shown == Shown::date && is_writable_day(whole + kSasEpochDay)) {
      end = write_date(begin, whole + kSasEpochDay);
    } else if (shown == Shown::datetime &&
               is_writable_day(static_cast<int64_t>(std::floor(seconds / kSecondsPerDay)) + kSasEpochDay)) {
      end = write_datetime(begin, whole + kSasEpochDay * kSecondsPerDay, nanoseconds);
    } else if (shown == Shown::time) {
      // It may be a duration.
      constexpr int64_t kHundredHours = int64_t{100} * 3600;
      if (is_negative_time) *end++ = '-';
      if (whole >= kHundredHours) end = fmt::format_to(end, "{}", whole / kHundredHours);
      end = write_time(end, static_cast<uint32_t>(whole % kHundredHours), nanoseconds);
    }
    arena.shrink_to(end);
    if (end > begin) return {begin, static_cast<size_t>(end - begin)};
  }
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::floor(value);
  return format_number(is_whole ? Number::integer(static_cast<int64_t>(value)) : Number::real(value), arena);
}

class SasGrid final : public Grid {
 public:
  SasGrid(const char* const* rows, const Shown* shown) : rows_(rows), shown_(shown) {}

  void fields(size_t column, Rows rows, Field* out, Arena& arena) const override {
    for (size_t i = 0; i < rows.count; ++i) {
      const char* const row = rows_[rows[i]];
      if (shown_[column] == Shown::text) {
        const auto slot = load<TextSlot>(row + slot_offset(column));
        out[i] = Field(row + slot.offset, slot.size);
      } else {
        out[i] = format_value(load<double>(row + slot_offset(column)), shown_[column], arena);
      }
    }
  }

 private:
  const char* const* rows_;
  const Shown* shown_;
};

// 0 if the row is incomplete.
size_t row_size(std::string_view bytes) {
  const size_t size = bytes.size() < sizeof(uint32_t) ? 0 : load<uint32_t>(bytes.data());
  return size <= bytes.size() ? size : 0;
}

class SasScanner final : public Scanner {
 public:
  explicit SasScanner(std::vector<Shown> shown) : shown_(std::move(shown)) {}

  bool walks() const override { return true; }
  size_t guess_cut(std::string_view window, uint64_t /*offset*/) const override {
    size_t at = 0;
    while (const size_t size = row_size(window.substr(at))) at += size;
    return at;
  }

  Scan scan(const Block& block, Arena& arena) const override {
    ScanBuilder builder(block, arena);
    ArenaList<const char*> rows(arena, block.expected_records());
    while (const size_t size = row_size(block.text.substr(builder.consumed()))) {
      rows.push_back(block.text.data() + builder.consumed());
      builder.add_record();
      builder.pass(size, 1);
    }
    return builder.finish(arena.make<SasGrid>(rows.items().data(), shown_.data()));
  }

 private:
  std::vector<Shown> shown_;
};

void pack_rows(const SasFile& file, const std::vector<Shown>& shown, const PushBytes& push) {
  Buffer rows;
  size_t start = 0;
  size_t column = 0;
  try {
    read_sas_values(file, [&](std::string_view text, double number) {
      if (column == 0) rows.resize(start + slot_offset(shown.size()));
      char* const slot = rows.data() + start + slot_offset(column);
      if (shown[column] == Shown::text) {
        store(slot, TextSlot{static_cast<uint32_t>(rows.size() - start), static_cast<uint32_t>(text.size())});
        rows.append(text);
      } else {
        store(slot, number);
      }
      if (++column < shown.size()) return;
      column = 0;
      store(rows.data() + start, static_cast<uint32_t>(rows.size() - start));
      if (rows.size() >= 128 * kKiB) {
        push(rows.view());
        rows.clear();
      }
      start = rows.size();
    });
  } catch (const Error&) {
    push(rows.view().substr(0, start));
    throw;
  }
  push(rows.view().substr(0, start));
}

std::unique_ptr<Scanner> open_sas(const Opening& opening, bool is_transport) {
  // ReadStat seeks, so what is no plain file is stored first.
  std::shared_ptr<const StoredStream> stored;
  const PlainFile* bytes = opening.bytes.plain_file();
  if (bytes == nullptr) bytes = (stored = std::make_shared<const StoredStream>(opening.bytes)).get();
  const SasFile file{*bytes, is_transport, opening.name, opening.options.encoding};

  std::vector<Shown> shown;
  std::vector<std::string> names;
  for (const SasVariable& variable : read_sas_variables(file)) {
    shown.push_back(shown_as(variable));
    names.push_back(variable.name);
  }
  if (names.size() > kMaxColumns)
    throw Error("{}: is over the limit of 100,000 columns", printable(opening.name));
  auto scanner = std::make_unique<SasScanner>(shown);
  names = unique_names(std::move(names));
  for (size_t i = 0; i < names.size(); ++i)
    scanner->heading.columns.push_back({names[i], {}, shown[i] != Shown::text});
  scanner->heading.converted = pull_from(
      [stored, file, shown](const PushBytes& push) {
        if (!shown.empty()) pack_rows(file, shown, push);
      },
      kMiB);
  return scanner;
}

}  // namespace

bool is_sas7bdat(Lookahead& bytes) {
  return starts_with(bytes, "\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60\xB3\x14\x11\xCF"sv);
}
bool is_xpt(Lookahead& bytes) { return starts_with(bytes, "HEADER RECORD*******LIB"); }

std::unique_ptr<Scanner> open_sas7bdat(const Opening& opening) { return open_sas(opening, false); }
std::unique_ptr<Scanner> open_xpt(const Opening& opening) { return open_sas(opening, true); }

}  // namespace wring
