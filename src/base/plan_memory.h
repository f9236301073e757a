// A run takes memory before any record does: for its program, its columns, its files and its outputs. That is
// estimated as they become known, and what is known by then comes out of the share of the steps that hold
// data.
#pragma once

#include <cstddef>

namespace wring {

// Each throws an Error that names --memory if the run no longer fits.
void charge_columns(size_t columns, size_t bytes_each);
// Only the longest program counts, as one is kept at a time.
void charge_program(size_t terms, size_t literals);
void charge_input_file(size_t name_size);
void charge_output(size_t bytes);

// The terms that are no literals, and so may have a value for each record.
size_t program_operations();
// What has been charged beyond the program's own allowance.
size_t plan_memory();

}  // namespace wring
