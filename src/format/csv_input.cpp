#include <cstring>

#include "base/budget.h"
#include "base/error.h"
#include "base/message.h"
#include "format/csv_grid.h"
#include "format/input_formats.h"
#include "format/line_ends.h"
#include "format/record_lines.h"
#include "format/title_watch.h"

namespace wring {
namespace {

using Kind = CsvRecord::Kind;
using Spaces = CsvDialect::Spaces;

class CsvScanner final : public Scanner {
 public:
  CsvScanner(CsvLayout layout, const FormatOptions& options)
      : dialect_(std::move(layout.dialect)),
        shape_{dialect_.delimiter, dialect_.quote, layout.names.size(), options.keeps_blank},
        pads_short_(options.pads_short),
        is_indexable_(settings().simd && !dialect_.escape && dialect_.spaces == Spaces::none &&
                      shape_.width > 0) {
    heading = {{},           dialect_.delimiter, layout.decimal_mark, layout.has_doubtful_mark,
               layout.bytes, layout.lines,       layout.lines_skipped};
    for (std::string& name : layout.names) heading.columns.push_back({std::move(name)});
  }

  size_t guess_cut(std::string_view window, uint64_t /*offset*/) const override {
    window = without_open_line_end(window);
    if (!dialect_.quote) return after_last_line_end(window);
    bool inside = ends_inside_quotes(window);
    for (size_t end = window.size(); end > 0; --end) {
      if (window[end - 1] == *dialect_.quote) inside = !inside;
      if (!inside && ends_line(window[end - 1])) return end;
    }
    return 0;
  }

  Scan scan(const Block& block, Arena& arena) const override {
    // A record that has outgrown its blocks would be indexed in vain, again and again.
    const bool is_huge = block.text.size() > 8 * std::max(settings().block_size, kMiB);
    if (is_indexable_ && !is_huge &&
        (dialect_.comment.empty() || block.text.find(dialect_.comment) == std::string::npos)) {
      const std::optional<CsvIndex> index = index_csv(block.text, shape_, arena);
      if (index && (index->consumed == block.text.size() || (!block.at_end && index->records > 0))) {
        const bool spans_lines = block.needs_lines && index->lines != index->records;
        return {arena.make<CsvGrid>(*index, shape_), index->records,
                spans_lines ? record_lines(*index, shape_.width, arena) : nullptr, index->consumed,
                index->lines};
      }
    }
    return parse(block, arena);
  }

 private:
  // A quote with ordinary text before it leaves us outside quotes; one with a separator before it and
  // ordinary text after it, inside. Each later quote flips that.
  bool ends_inside_quotes(std::string_view window) const {
    constexpr int kMostQuotes = 1000;
    const char quote = *dialect_.quote;
    const auto is_text = [&](char byte) {
      return byte != quote && byte != dialect_.delimiter && !ends_line(byte) && dialect_.escape != byte;
    };
    bool flipped = false;
    size_t end = window.size();
    for (int i = 0; i < kMostQuotes && end > 0; ++i) {
      const auto* at = static_cast<const char*>(memrchr(window.data(), quote, end));
      if (at == nullptr) break;
      end = at - window.data();
      if (end > 0 && dialect_.escape == at[-1]) continue;
      if (end > 0 && end + 1 < window.size() && at[-1] != quote && at[1] != quote) {
        const bool after_separator = !is_text(at[-1]) || (at[-1] == ' ' && dialect_.spaces != Spaces::none);
        if (!after_separator) return flipped;
        if (is_text(at[1])) return !flipped;
      }
      flipped = !flipped;
    }
    return flipped;
  }

  Scan parse(const Block& block, Arena& arena) const {
    ScanBuilder builder(block, arena);
    ArenaList<Field> fields(arena, block.expected_records() * 5);
    ArenaList<uint32_t> starts(arena, block.expected_records());
    starts.push_back(0);
    bool quote_is_open = false;
    while (builder.consumed() < block.text.size() && !builder.stopped()) {
      CsvRecord record = parse_csv_record(block.text.substr(builder.consumed()), block.at_end, dialect_,
                                          shape_.width, fields, arena);
      quote_is_open = record.kind == Kind::open_quote && !block.at_end;
      if (quote_is_open || record.kind == Kind::incomplete) break;
      if (record.kind == Kind::open_quote) record = cut_at_stray_quote(record, block.text.end());
      if (is_good(record)) {
        builder.add_record();
        starts.push_back(static_cast<uint32_t>(fields.size()));
      } else {
        fields.truncate(starts.items().back());
        set_aside(record, block, builder);
      }
      builder.pass(record.size, record.lines);
    }
    Scan result = builder.finish(arena.make<FieldGrid>(fields.items().data(), starts.items().data()));
    result.quote_is_open = quote_is_open;
    return result;
  }

  bool is_good(const CsvRecord& record) const {
    if (record.kind == Kind::blank) return shape_.keeps_blank || (shape_.width == 1 && record.fields == 1);
    return record.kind == Kind::data &&
           (record.fields == shape_.width || (pads_short_ && record.fields < shape_.width));
  }

  void set_aside(const CsvRecord& record, const Block& block, ScanBuilder& builder) const {
    if (record.kind == Kind::blank || record.kind == Kind::comment)
      return builder.add_skipped(record.kind == Kind::blank);
    const auto is_odd = [](unsigned char byte) {
      return byte >= 0x7F || (byte < ' ' && byte != '\t' && !ends_line(byte));
    };
    constexpr std::string_view kScrub = "scrub=\"bad\" drops stray bytes";
    if (record.kind == Kind::data) {
      const bool is_short = record.fields < shape_.width;
      return builder.add_bad(
          record.text, fmt::format("{} instead of {}", plural(record.fields, "field"), shape_.width),
          std::all_of(record.text.begin(), record.text.end(), is_odd) ? kScrub
          : is_short                                                  ? "short=missing fills in short records"
          : shape_.width == 1
              ? "skip= passes over titles, delimiter= with a separator that the file lacks reads one column"
              : "a field that holds the separator needs quotes, delimiter= names another "
                "separator, skip= passes over titles");
    }
    const std::string column = record.trouble_field < shape_.width
                                   ? "column " + printable(heading.columns[record.trouble_field].name)
                                   : fmt::format("field {}", record.trouble_field + 1);
    if (record.kind == Kind::stray_quote) {
      // All that was held while the quote seemed open is now one block, whose fields outweigh its text.
      const bool can_resume = block.stops_at_bad || block.text.size() <= std::max(Reservation::limit() / 4,
                                                                                  4 * settings().block_size);
      return builder.add_bad(
          record.text, "a quote that never closes in " + column,
          can_resume ? "quote=none reads quotes as data"
                     : "quote=none reads quotes as data, or a larger --memory lets the read resume below it",
          can_resume);
    }
    builder.add_bad(record.text, "text after a closing quote in " + column,
                    is_odd(*record.trouble) ? kScrub
                    : *record.trouble == ' '
                        ? "trim=true drops spaces around fields, quote=none reads quotes as data"
                    : record.trouble[-2] == '\\' ? "escape=\"\\\\\" reads \\\" as a quote"
                                                 : "quote=none reads quotes as data");
  }

  CsvDialect dialect_;
  CsvShape shape_;
  bool pads_short_;
  bool is_indexable_;
};

std::unique_ptr<Scanner> open_separated(const Opening& opening, char usual_delimiter) {
  CsvOptions options = opening.options.csv;
  options.dialect.delimiter = usual_delimiter;
  if (opening.settled != nullptr && opening.settled->decimal_mark == ',' && !options.seeks_decimal_mark) {
    options.seeks_decimal_mark = true;
  }
  CsvLayout layout = detect_csv(opening.bytes, opening.name, options);
  std::unique_ptr<ByteSource> watched = watch_for_table(opening.bytes, opening.name, options, layout);
  auto scanner = std::make_unique<CsvScanner>(std::move(layout), opening.options);
  scanner->heading.converted = std::move(watched);
  return scanner;
}

}  // namespace

std::unique_ptr<Scanner> open_csv(const Opening& opening) { return open_separated(opening, ','); }
std::unique_ptr<Scanner> open_tsv(const Opening& opening) { return open_separated(opening, '\t'); }
std::unique_ptr<Scanner> open_psv(const Opening& opening) { return open_separated(opening, '|'); }

}  // namespace wring
