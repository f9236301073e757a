// What the scrub step and the scrub function share.
#pragma once

#include "expr/expr.h"
#include "filters/scrub.h"
#include "lang/options.h"

namespace wring {

std::span<const OptionInfo> scrub_options();

// A mistake is a ProgramError, at `whole` if no class is given.
std::shared_ptr<const Scrubber> make_scrubber(const Options& options, Span whole);

// Returns `fields` itself if none of them changes.
const Field* scrub_fields(const Scrubber& scrubber, const Field* fields, size_t count, Arena& arena);

}  // namespace wring
