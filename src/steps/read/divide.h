#pragma once

#include "steps/read/tables.h"

namespace wring {

// See ReadOperator::divide().
std::vector<ReadPart> divide_tables(const Tables& tables, size_t most);

}  // namespace wring
