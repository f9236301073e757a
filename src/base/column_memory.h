// Columns take memory before any record does: names, indexes, expressions. It is estimated as steps are
// bound, and comes out of the share of the steps that hold data.
#pragma once

#include <cstddef>

namespace wring {

// Throws an Error that names --memory if the run's columns no longer fit.
void charge_columns(size_t columns, size_t bytes_each);
// What has been charged beyond the program's own allowance.
size_t column_memory();

}  // namespace wring
