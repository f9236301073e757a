#pragma once

#include <memory>
#include <string>

#include "format/csv_detect.h"

namespace wring {

// So that a slow producer's records come out promptly, a few single words are taken for a column at once, and
// the wait for a decimal mark can be given up. This passes the rest of `bytes` on, and throws at a row that
// would have changed either decision. Null if none can.
std::unique_ptr<ByteSource> watch_first_rows(Lookahead& bytes, const std::string& name,
                                             const CsvOptions& options, const CsvLayout& layout);

}  // namespace wring
