// Records in flight. A batch only points at memory (a block, a worker's arena) that stays valid until the
// call that received it returns. Columns are lazy: a field is located when a step asks for it.
#pragma once

#include <exception>
#include <span>

#include "base/arena.h"
#include "data/field.h"
#include "data/number.h"
#include "data/place.h"

namespace wring {

// Which of a column's stored values a batch holds: `list`, or the first `count` if there is none.
struct Rows {
  const uint32_t* list = nullptr;
  size_t count = 0;

  size_t operator[](size_t i) const { return list != nullptr ? list[i] : i; }
};

// Records still in the form in which they were read or stored. Lives in an arena.
class Grid {
 public:
  virtual void fields(size_t column, Rows rows, Field* out, Arena& arena) const = 0;

  // Whether spans() can give these neighbouring columns as CSV with this delimiter and no needless quotes.
  virtual bool has_spans(size_t /*first*/, size_t /*last*/, char /*delimiter*/) const { return false; }
  virtual void spans(size_t /*first*/, size_t /*last*/, Rows /*rows*/, Field* /*out*/,
                     Arena& /*arena*/) const {}

 protected:
  ~Grid() = default;
};

// At most one of grid, fields and numbers is set. With none, every value is missing.
struct Column {
  const Grid* grid = nullptr;
  size_t grid_column = 0;
  const Field* fields = nullptr;
  const Number* numbers = nullptr;
  const uint32_t* rows = nullptr;

  static Column of(const Field* values) { return {.fields = values}; }
  static Column of(const Number* values) { return {.numbers = values}; }
  static Column of(const Grid* records, size_t column) { return {.grid = records, .grid_column = column}; }
};

// The first `count` values as text. Numbers are formatted.
const Field* fields_of(const Column& column, size_t count, Arena& arena);
// The first `count` values as numbers, with Kind::text for the others; `any_text` says if there are such.
const Number* numbers_of(const Column& column, size_t count, char decimal_mark, Arena& arena, bool& any_text);

// A morsel is one worker's unit of work: a block of input, or a slice of a step's held records. It reaches
// each step as one or more batches, of which exactly the final one has `last` set, even if it is empty.
struct Batch {
  size_t size = 0;
  std::span<const Column> columns;

  Place first_place = kNowhere;   // Records stand on consecutive lines from here,
  const Place* places = nullptr;  // unless this lists their places.

  uint64_t sequence = 0;  // The morsel's; input order is sequence order.
  bool last = true;
  // An error that stands in the input right after these records. It travels with the batch so that the
  // records before it are handled first, and so that a satisfied `head` can drop it.
  std::exception_ptr fault;

  Place place(size_t row) const { return places != nullptr ? places[row] : first_place + row; }
  const Field* fields(size_t column, Arena& arena) const { return fields_of(columns[column], size, arena); }

  // The given rows, in the given order; repeats are fine. `rows` must outlive the result.
  Batch select(const uint32_t* rows, size_t count, Arena& arena) const;
  Batch slice(size_t begin, size_t end, Arena& arena) const;
  // The rows whose flag, 0 or 1, is `wanted`.
  Batch filter(const uint8_t* flags, uint8_t wanted, Arena& arena) const;
  // The given columns, in the given order.
  Batch project(std::span<const size_t> indices, Arena& arena) const;
  Batch with_columns(std::span<const Column> others) const {
    Batch result = *this;
    result.columns = others;
    return result;
  }
  // This batch's columns, followed by `extra` all-missing ones for the caller to fill.
  std::span<Column> widened(size_t extra, Arena& arena) const;
};

// `count` all-missing columns.
std::span<Column> make_columns(size_t count, Arena& arena);

}  // namespace wring
