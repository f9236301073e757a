#include "format/csv_quote.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/csv_quote.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/byte_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

// Lists the fields that need quotes, and returns how many there are.
size_t find_special(const Field* fields, size_t count, char delimiter, uint32_t* rows) {
  const Bytes delimiters = splat(delimiter);
  const size_t lanes = std::min<size_t>(hn::Lanes(ByteTag()), 32);
  size_t found = 0;
  for (size_t i = 0; i < count; ++i) {
    size_t offset = 0;
    uint64_t special = 0;
    for (;; offset += lanes) {
      const Bytes bytes = load_bytes(fields[i].data + offset);
      special = bits_of(hn::Or(hn::Or(hn::Eq(bytes, delimiters), hn::Eq(bytes, splat('"'))),
                               hn::Or(hn::Eq(bytes, splat('\n')), hn::Eq(bytes, splat('\r')))));
      if (offset + lanes >= fields[i].size || special != 0) break;
    }
    rows[found] = static_cast<uint32_t>(i);
    found += offset + lowest_bit(special | uint64_t{1} << lanes) < fields[i].size ? 1 : 0;
  }
  return found;
}

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {
HWY_EXPORT(find_special);

void quote_where_needed(Field* fields, size_t count, char delimiter, Arena& arena) {
  auto* rows = arena.array<uint32_t>(count);
  const size_t found = HWY_DYNAMIC_DISPATCH(find_special)(fields, count, delimiter, rows);
  for (size_t i = 0; i < found; ++i) {
    std::string_view rest = fields[rows[i]].view();
    char* const begin = arena.text(2 * rest.size() + 2);
    char* end = store(begin, '"');
    for (size_t quote = 0; (quote = rest.find('"')) != std::string_view::npos;
         rest.remove_prefix(quote + 1)) {
      end = store(copy_padded(end, rest.data(), quote + 1), '"');
    }
    end = store(copy_padded(end, rest.data(), rest.size()), '"');
    arena.shrink_to(end);
    fields[rows[i]] = Field(begin, end - begin);
  }
}

}  // namespace wring
#endif
