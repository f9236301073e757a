#include "steps/read/tables.h"

#include <algorithm>
#include <atomic>

#include "base/message.h"
#include "base/plan_memory.h"
#include "format/stored_stream.h"
#include "io/read_ahead.h"

namespace wring {

Tables::Tables(std::shared_ptr<const ReadRequest> request, std::vector<ReadInput> inputs)
    : request_(std::move(request)), inputs_(std::move(inputs)) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].is_pipe) pipes_.push_back(inputs_[i].opened);
    pieces_.push_back({{.input = i}});
  }
  request_->unites ? settle_on_all() : settle_on_first();
  // Registered here, in order, so that a place means the same in every process that binds the program.
  for (ReadInput& input : inputs_) input.place = register_input(input.name);
  schema_.decimal_mark = request_->options.decimal_mark.value_or(shown_mark_.value_or('.'));
  for (ColumnInfo& column : schema_.columns)
    column.decimal = {schema_.decimal_mark, infers_mark_, infers_mark_ && !shown_mark_};
  needed_.assign(schema_.size(), true);
}

std::optional<Stream> Tables::next_stream(Cursor& cursor) {
  if (cursor.failure) std::rethrow_exception(cursor.failure);
  std::optional<Stream> stream;
  if (!cursor.streams.empty()) {
    stream = std::move(cursor.streams.front());
    cursor.streams.pop_front();
  } else if (!cursor.ended) {
    if (!cursor.input) cursor.input = inputs_[cursor.piece.input].take();
    stream = cursor.input->next();
    cursor.ended = !stream || stream->containers.empty();
  }
  return stream;
}

// Passes over empty streams, which have no columns to agree or disagree.
std::shared_ptr<Table> Tables::next_table(Cursor& cursor, const Schema* settled, bool surveys) {
  while (std::optional<Stream> stream = next_stream(cursor)) {
    auto table = std::make_shared<Table>(cursor.input, std::move(*stream), *request_, settled, surveys);
    if (!table->is_empty()) return table;
  }
  return nullptr;
}

void Tables::settle_on_first() {
  for (; !pieces_.empty(); pieces_.pop_front()) {
    if (const std::shared_ptr<Table> table = next_table(pieces_.front(), nullptr)) {
      add_columns(*table);
      ReadInput& input = inputs_[pieces_.front().piece.input];
      if (!request_->member) input.name = table->name;
      // Each holds a descriptor and a decoder until its turn, so all but a few views' files are opened again.
      constexpr unsigned kMostKeptOpen = 4;
      static std::atomic<unsigned> files_opened = 0;
      if (input.is_pipe || files_opened++ < kMostKeptOpen) {
        pieces_.front().tables.push_back(table);
      } else {
        pieces_.front() = {pieces_.front().piece};
      }
      return;
    }
  }
}

void Tables::settle_on_all() {
  for (Cursor& cursor : pieces_) {
    if (inputs_[cursor.piece.input].is_pipe) {
      survey_pipe(cursor);
      continue;
    }
    Cursor survey{cursor.piece};
    while (const std::shared_ptr<Table> table = next_table(survey, nullptr, true)) {
      add_columns(*table);
      // Moving on would inflate the rest for nothing.
      if (!request_->member) break;
    }
  }
}

// A pipe is stored if its columns cannot be known without reading past records.
void Tables::survey_pipe(Cursor& cursor) {
  std::list<Stream> stored;
  while (std::optional<Stream> stream = next_stream(cursor)) {
    auto bytes = std::make_unique<Lookahead>(std::move(stream->bytes));
    const InputFormat* format =
        request_->format != nullptr ? request_->format : format_of_name(stream->inner_name);
    if (!request_->member &&
        !(format != nullptr ? *format : format_of_content(*bytes, request_->options.csv.skip.value_or(0)))
             .keys_in_records) {
      stream->bytes = std::move(bytes);
      cursor.streams.push_back(std::move(*stream));
      if (const std::shared_ptr<Table> table = next_table(cursor, nullptr)) {
        add_columns(*table);
        cursor.tables.push_back(table);
      }
      return;
    }
    const auto store = std::make_shared<const StoredStream>(*bytes);
    Table table(nullptr, {stream->name, stream->inner_name, {}, replay(store)}, *request_, nullptr, true);
    if (!table.is_empty()) add_columns(table);
    stream->bytes = replay(store);
    stored.push_back(std::move(*stream));
  }
  cursor.streams = std::move(stored);
}

void Tables::add_columns(const Table& table) {
  const Heading& heading = table.heading();
  if (first_name_.empty()) {
    first_name_ = table.name;
    schema_.delimiter = heading.delimiter;
    description_ = fmt::format("{}, {}", table.format->name,
                               table.file != nullptr ? "blocks are read and scanned in parallel"
                                                     : "one stream, whose blocks are scanned in parallel");
  }
  if (!request_->options.decimal_mark && heading.delimiter == ';') infers_mark_ = true;
  if (!shown_mark_) shown_mark_ = heading.decimal_mark;
  schema_.keys_may_follow = heading.keys_may_follow;
  const size_t known = schema_.size();
  for (const ColumnInfo& column : heading.columns) {
    const auto [at, is_new] = index_of_.try_emplace(column.name, schema_.size());
    if (is_new) schema_.columns.push_back(column);
    schema_.columns[at->second].tagged |= column.tagged;
  }
  if (schema_.size() > kMaxColumns) {
    throw Error("{}: its columns bring the total over the limit of 100,000", printable(table.name));
  }
  constexpr size_t kBytesPerColumn = 400;
  charge_columns(schema_.size() - known, kBytesPerColumn);
}

void Tables::match_columns(Table& table) const {
  const Heading& heading = table.heading();
  const auto where = [&] {
    return fmt::format("{}:{}", printable(table.name), std::max<uint64_t>(heading.lines, 1));
  };
  constexpr std::string_view kCure = "union=true takes the columns of all files";
  table.column_of.assign(schema_.size(), Table::kAbsent);
  table.needed.assign(heading.columns.size(), false);
  for (size_t own = 0; own < heading.columns.size(); ++own) {
    const std::string& name = heading.columns[own].name;
    const auto found = index_of_.find(name);
    if (found == index_of_.end()) {
      throw Error("{}: has a column {} that {} lacks; {}", where(), show(name), printable(first_name_),
                  kCure);
    }
    table.column_of[found->second] = own;
    table.needed[own] = needed_[found->second];
  }
  const auto absent = std::ranges::find(table.column_of, Table::kAbsent);
  if (!request_->unites && absent != table.column_of.end()) {
    throw Error("{}: lacks the column {} that {} has; {}", where(),
                show(schema_[absent - table.column_of.begin()].name), printable(first_name_), kCure);
  }
  // A file with another separator has another maker, so the first file's mark says nothing about it.
  if (heading.has_doubtful_mark && heading.delimiter != schema_.delimiter) {
    throw Error(
        "{}: has numbers such as 1,234 or 1.234, and another separator than {}, so its decimal mark is in "
        "doubt; give one decimal= for all, or read the files in separate runs",
        where(), printable(first_name_));
  }
  if (heading.decimal_mark.value_or(schema_.decimal_mark) != schema_.decimal_mark) {
    throw Error(
        "{}: has decimal {}, unlike the other input; give one decimal= for all, or read the files in "
        "separate runs",
        where(), schema_.decimal_mark == ',' ? "points" : "commas");
  }
}

void Tables::keep_only(const ReadPart& part) {
  pieces_.clear();
  for (const ReadPiece& piece : part) pieces_.push_back({piece});
}

std::shared_ptr<Table> Tables::next() {
  std::shared_ptr<Table> table;
  while (!table) {
    if (!current_) {
      if (pieces_.empty()) return nullptr;
      current_ = std::move(pieces_.front());
      pieces_.pop_front();
    }
    if (current_->tables.empty()) {
      table = next_table(*current_, &schema_);
    } else {
      table = std::move(current_->tables.front());
      current_->tables.pop_front();
    }
    if (!table) current_.reset();
  }
  match_columns(*table);
  const ReadPiece piece = current_->piece;
  const ReadInput& input = inputs_[piece.input];
  const bool has_own_name = table->name != input.name && (request_->member || input.is_pipe);
  table->first_place = has_own_name ? register_input(table->name) : input.place;
  if (piece.end == ReadPiece::kWhole) {
    table->first_place += table->heading().lines + 1;
  } else {
    if (table->file == nullptr || piece.end > table->end)
      throw Error("{}: changed while it was being read", printable(table->name));
    table->first_place += piece.first_line;
    table->begin = piece.begin;
    table->end = piece.end;
  }
  if (current_->ended && current_->streams.empty()) current_.reset();
  if (table->file == nullptr) inflate_ahead();
  return table;
}

// Threads of their own inflate the next files while workers are busy with this one.
void Tables::inflate_ahead() {
  constexpr uint64_t kWorthAThread = 64 * kKiB;
  constexpr size_t kMostFiles = 8;
  const size_t files = std::min({size_t{worker_count() - 1}, pieces_.size(), kMostFiles});
  for (size_t i = 0; i < files; ++i) {
    Cursor& cursor = pieces_[i];
    const ReadInput& input = inputs_[cursor.piece.input];
    if (cursor.input || cursor.failure || input.stored_size() < kWorthAThread) continue;
    try {
      std::optional<Stream> stream = next_stream(cursor);
      if (!stream) continue;
      // A bzip2 file of several blocks keeps all threads busy by itself.
      const bool is_parallel =
          input.stored_size() > kMiB && std::ranges::count(stream->containers, "bzip2") > 0;
      if (!stream->containers.empty() && !is_parallel) {
        const size_t lead = std::min<size_t>(32 * kMiB, Reservation::limit() / 4);
        const size_t room = std::min(lead / (files + 1), 8 * kMiB);
        stream->bytes = read_ahead(std::move(stream->bytes), std::min(room, input.stored_size() * 8));
      }
      cursor.streams.push_back(std::move(*stream));
    } catch (const Error&) {
      cursor.failure = std::current_exception();
    }
  }
}

std::shared_ptr<Table> Tables::reopen(size_t input) const {
  const std::shared_ptr<Input> opened = open_input(inputs_[input].spec);
  std::optional<Stream> stream = opened->next();
  return stream ? std::make_shared<Table>(opened, std::move(*stream), *request_, &schema_, false) : nullptr;
}

void Tables::interrupt() const {
  for (const std::shared_ptr<Input>& pipe : pipes_) pipe->interrupt();
}

}  // namespace wring
