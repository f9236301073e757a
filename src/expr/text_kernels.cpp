#include "expr/text_kernels.h"

#include <bit>

#include "base/settings.h"
#include "filters/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/text_kernels.cpp"
#include <hwy/foreach_target.h>

#include "filters/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {

struct High {
  HWY_INLINE auto operator()(Bytes bytes) const { return hn::TestBit(bytes, hn::Set(ByteTag(), 0x80)); }
};

size_t leading_ascii(const Field* fields, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    size_t at = 0;
    do {
      if ((bits_where(fields[i].data + at, High()) & first_bits(fields[i].size - at)) != 0) return i;
      at += 64;
    } while (at < fields[i].size);
  }
  return count;
}

HWY_INLINE void flip_window(const char* from, char first_letter, char* to) {
  const hn::CappedTag<int8_t, 64> d;
  // The shift makes the letters the 26 least signed bytes.
  const auto shift = hn::Set(d, static_cast<int8_t>(0x80 - first_letter));
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const int8_t*>(from) + i);
    const auto letters = hn::Lt(hn::Add(bytes, shift), hn::Set(d, -128 + 26));
    hn::StoreU(hn::Xor(bytes, hn::IfThenElseZero(letters, hn::Set(d, 0x20))), d,
               reinterpret_cast<int8_t*>(to) + i);
  }
}

size_t flip_case(const Field* fields, size_t count, char first_letter, char* room, Field* out,
                 uint32_t* others) {
  size_t found = 0;
  for (size_t i = 0; i < count; ++i) {
    const Field field = fields[i];
    uint64_t high = 0;
    size_t at = 0;
    do {
      high |= bits_where(field.data + at, High()) & first_bits(field.size - at);
      flip_window(field.data + at, first_letter, room + at);
      at += 64;
    } while (at < field.size);
    out[i] = {room, field.size};
    room += field.size;
    others[found] = static_cast<uint32_t>(i);
    found += high != 0 ? 1 : 0;
  }
  return found;
}

size_t count_continuations(std::string_view padded) {
  size_t count = 0;
  for (size_t at = 0; at < padded.size(); at += 64) {
    count += std::popcount(bits_where(padded.data() + at, HighBelow{0xC0}) & first_bits(padded.size() - at));
  }
  return count;
}

// Looks closer only where the first and last bytes both fit. A long part could make that quadratic.
size_t find_text(std::string_view padded, std::string_view part) {
  if (part.size() > padded.size()) return std::string_view::npos;
  if (part.size() > 32) {
    const void* found = memmem(padded.data(), padded.size(), part.data(), part.size());
    return found != nullptr ? static_cast<const char*>(found) - padded.data() : std::string_view::npos;
  }
  const size_t starts = padded.size() - part.size() + 1;
  for (size_t at = 0; at < starts; at += 64) {
    const char* window = padded.data() + at;
    uint64_t candidates = first_bits(starts - at) & equal_mask(window, splat(part.front())) &
                          equal_mask(window + part.size() - 1, splat(part.back()));
    for (; candidates != 0; candidates &= candidates - 1) {
      const size_t offset = std::countr_zero(candidates);
      if (part.size() <= 2 || std::memcmp(window + offset, part.data(), part.size()) == 0) return at + offset;
    }
  }
  return std::string_view::npos;
}

TextFinder finder() { return find_text; }

}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {

HWY_EXPORT(leading_ascii);
HWY_EXPORT(flip_case);
HWY_EXPORT(count_continuations);
HWY_EXPORT(finder);

size_t count_leading_ascii(const Field* fields, size_t count) {
  if (settings().simd) return HWY_DYNAMIC_DISPATCH(leading_ascii)(fields, count);
  return std::find_if(fields, fields + count, [](const Field& field) { return !is_ascii(field.view()); }) -
         fields;
}

size_t flip_ascii_case(const Field* fields, size_t count, char first_letter, char* room, Field* out,
                       uint32_t* others) {
  if (settings().simd) return HWY_DYNAMIC_DISPATCH(flip_case)(fields, count, first_letter, room, out, others);
  size_t found = 0;
  for (size_t i = 0; i < count; ++i) {
    out[i] = {room, fields[i].size};
    for (const char c : fields[i].view())
      *room++ = c >= first_letter && c < first_letter + 26 ? static_cast<char>(c ^ 0x20) : c;
    if (!is_ascii(fields[i].view())) others[found++] = static_cast<uint32_t>(i);
  }
  return found;
}

size_t count_characters(std::string_view padded) {
  if (settings().simd) return padded.size() - HWY_DYNAMIC_DISPATCH(count_continuations)(padded);
  return padded.size() - std::count_if(padded.begin(), padded.end(), is_continuation);
}

TextFinder text_finder() {
  if (settings().simd) return HWY_DYNAMIC_DISPATCH(finder)();
  return [](std::string_view padded, std::string_view part) { return padded.find(part); };
}

}  // namespace wring
#endif
