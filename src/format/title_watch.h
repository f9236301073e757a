#pragma once

#include <memory>
#include <string>

#include "format/csv_detect.h"

namespace wring {

// A few single words are taken for a column at once, so that a slow producer's records come out promptly.
// This passes the rest of `bytes` on, and throws if a table starts so soon that the words may have been its
// titles. Null if it is already clear that none does.
std::unique_ptr<ByteSource> watch_for_table(Lookahead& bytes, const std::string& name,
                                            const CsvOptions& options, const CsvLayout& layout);

}  // namespace wring
