// A read's streams in input order, and the columns that they share.
#pragma once

#include <deque>
#include <list>
#include <map>

#include "steps/read.h"
#include "steps/read/inputs.h"
#include "steps/read/table.h"

namespace wring {

class Tables {
 public:
  // Reads the first header, or with union=true all of them.
  Tables(std::shared_ptr<const ReadRequest> request, std::vector<ReadInput> inputs);

  const Schema& schema() const { return schema_; }  // Without the source column.
  const std::vector<ReadInput>& inputs() const { return inputs_; }
  const std::string& description() const { return description_; }  // Of the first stream.
  void set_needed(std::vector<bool> needed) { needed_ = std::move(needed); }
  void keep_only(const ReadPart& part);

  // Null after the last. The previous table's stream must be closed, unless it is a plain file.
  std::shared_ptr<Table> next();
  // Whether next() is sure to give null.
  bool is_done() const { return !current_ && pieces_.empty(); }
  // The first stream of an input that is no pipe, outside the sequence.
  std::shared_ptr<Table> reopen(size_t input) const;
  // From any thread: ends every wait for a pipe.
  void interrupt() const;

 private:
  // An input, with whatever of it was opened before its turn.
  struct Cursor {
    ReadPiece piece;
    std::shared_ptr<Input> input = {};
    std::list<std::shared_ptr<Table>> tables = {};  // Not deques, which take memory when empty.
    std::list<Stream> streams = {};
    std::exception_ptr failure = {};
    bool ended = false;
  };

  std::optional<Stream> next_stream(Cursor& cursor);
  std::shared_ptr<Table> next_table(Cursor& cursor, const Schema* settled, bool surveys = false);
  void settle_on_first();
  void settle_on_all();
  void survey_pipe(Cursor& cursor);
  void add_columns(const Table& table);
  void match_columns(Table& table) const;
  void inflate_ahead();

  std::shared_ptr<const ReadRequest> request_;
  std::vector<ReadInput> inputs_;
  std::vector<std::shared_ptr<Input>> pipes_;
  std::optional<Cursor> current_;
  std::deque<Cursor> pieces_;

  Schema schema_;
  std::map<std::string, size_t, std::less<>> index_of_;
  std::string first_name_;
  std::string description_;
  bool infers_mark_ = false;
  std::optional<char> shown_mark_;
  std::vector<bool> needed_;
};

}  // namespace wring
