// Whether a byte starts a valid character depends only on the three bytes after it. So the masks of a 64-byte
// window settle its first 56 bytes, and only a character's overhang is carried to the next window.
// Most characters are then decided by their first byte; the rest are decoded and looked up.
#include "filters/char_matcher.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/settings.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "filters/char_matcher.cpp"
#include <hwy/foreach_target.h>

#include "filters/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wring::HWY_NAMESPACE {
namespace {

constexpr size_t kStride = 56;

struct InSet {
  const CharMatcher::ByteSet& set;

  HWY_INLINE auto operator()(Bytes bytes) const {
    const ByteTag d;
#if HWY_TARGET == HWY_SCALAR
    const unsigned byte = hn::GetLane(bytes);
    return hn::TestBit(hn::Set(d, set.rows[byte / 128][byte % 16]), hn::Set(d, 1U << (byte / 16 % 8)));
#else
    alignas(16) static constexpr uint8_t kBits[16] = {1, 2, 4, 8, 16, 32, 64, 128,
                                                      1, 2, 4, 8, 16, 32, 64, 128};
    const auto index = hn::And(bytes, hn::Set(d, 0x8F));
    const auto low = hn::TableLookupBytesOr0(hn::LoadDup128(d, set.rows[0]), index);
    const auto high =
        hn::TableLookupBytesOr0(hn::LoadDup128(d, set.rows[1]), hn::Xor(index, hn::Set(d, 0x80)));
    return hn::TestBit(hn::Or(low, high),
                       hn::TableLookupBytes(hn::LoadDup128(d, kBits), hn::ShiftRight<4>(bytes)));
#endif
  }
};

struct IsHigh {
  HWY_INLINE auto operator()(Bytes bytes) const { return hn::TestBit(bytes, hn::Set(ByteTag(), 0x80)); }
};

// The first bytes of a window's valid characters, by their least size.
struct Leads {
  uint64_t two;
  uint64_t three;
  uint64_t four;

  HWY_INLINE uint64_t bytes_of(uint64_t chosen) const {
    return chosen | chosen << 1 | (chosen & three) << 2 | (chosen & four) << 3;
  }
};

HWY_INLINE Leads find_leads(const char* at, uint64_t high) {
  const uint64_t follows = bits_where(at, HighBelow{0xC0}) & high;
  const uint64_t below_e0 = bits_where(at, HighBelow{0xE0});
  Leads leads = {below_e0 & ~bits_where(at, HighBelow{0xC2}) & follows >> 1, 0, 0};
  if (const uint64_t longer = high & ~below_e0 & follows >> 1 & follows >> 2; longer != 0) {
    // Overlong forms, surrogates and codes past U+10FFFF all show in the second byte.
    const uint64_t below_f0 = bits_where(at, HighBelow{0xF0});
    const uint64_t next_below_a0 = bits_where(at, HighBelow{0xA0}) >> 1;
    leads.three = longer & below_f0 & ~(equal_mask(at, splat('\xE0')) & next_below_a0) &
                  ~(equal_mask(at, splat('\xED')) & ~next_below_a0);
    if (const uint64_t longest = longer & ~below_f0 & follows >> 3; longest != 0) {
      const uint64_t next_below_90 = bits_where(at, HighBelow{0x90}) >> 1;
      leads.four = longest & bits_where(at, HighBelow{0xF5}) &
                   ~(equal_mask(at, splat('\xF0')) & next_below_90) &
                   ~(equal_mask(at, splat('\xF4')) & ~next_below_90);
    }
  }
  leads.three |= leads.four;
  leads.two |= leads.three;
  return leads;
}

HWY_INLINE char32_t decode_valid(const char* at) {
  const auto lead = static_cast<uint8_t>(at[0]);
  const char32_t two = (lead & 0x1F) << 6 | (at[1] & 0x3F);
  if (lead < 0xE0) return two;
  const char32_t three = two << 6 | (at[2] & 0x3F);
  return lead < 0xF0 ? three : (three & 0x7FFF) << 6 | (at[3] & 0x3F);
}

// Some bytes of the text, with a bit for each byte of a member and for each member's first byte.
struct Window {
  const char* at;
  size_t size;
  uint64_t members;
  uint64_t starts;
};

template <class Visitor>
HWY_INLINE void scan(const CharMatcher& matcher, std::string_view text, Visitor& visitor) {
  const CharMatcher::Tables tables = matcher.tables();
  const bool by_bytes = matcher.set().unit() == TextUnit::bytes;
  uint64_t valid_overhang = 0;
  uint64_t member_overhang = 0;
  for (const char *at = text.begin(), *end = text.end(); at < end;) {
    const size_t left = end - at;
    const uint64_t live = first_bits(left);
    const uint64_t singles = bits_where(at, InSet{tables.singles}) & live;
    const uint64_t high = bits_where(at, IsHigh{}) & live;
    Window window = {at, std::min<size_t>(left, 64), singles, singles};
    if (high == 0 || by_bytes) {
      visitor.visit(window);
      at += 64;
      continue;
    }
    constexpr uint64_t kSettled = (uint64_t{1} << kStride) - 1;
    const Leads leads = find_leads(at, high);
    const uint64_t firsts = leads.two & kSettled;
    uint64_t chosen = firsts & bits_where(at, InSet{tables.full_leads});
    for (uint64_t open = firsts & bits_where(at, InSet{tables.mixed_leads}); open != 0; open &= open - 1) {
      const int bit = std::countr_zero(open);
      chosen |= static_cast<uint64_t>(matcher.set().contains(decode_valid(at + bit))) << bit;
    }
    const uint64_t valid = leads.bytes_of(firsts) | valid_overhang;
    const uint64_t lone = singles & ~valid & kSettled;
    const uint64_t members = lone | leads.bytes_of(chosen) | member_overhang;
    window = {at, std::min(left, kStride), members & kSettled, lone | chosen};
    visitor.visit(window);
    valid_overhang = valid >> kStride;
    member_overhang = members >> kStride;
    at += kStride;
  }
}

struct Counter {
  size_t count = 0;
  HWY_INLINE void visit(const Window& window) { count += std::popcount(window.starts); }
};

struct Finder {
  const char* text;
  uint32_t* out;
  HWY_INLINE void visit(const Window& window) {
    for (uint64_t bits = window.starts; bits != 0; bits &= bits - 1) {
      *out++ = window.at - text + std::countr_zero(bits);
    }
  }
};

#if HWY_TARGET != HWY_SCALAR
// For each set of bits, their positions in order: the shuffle that packs eight bytes.
constexpr auto kPackings = [] {
  std::array<std::array<uint8_t, 8>, 256> table = {};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (unsigned bit = 0, next = 0; bit < 8; ++bit) {
      if ((bits >> bit & 1) != 0) table[bits][next++] = bit;
    }
  }
  return table;
}();
#endif

HWY_INLINE char* pack_eight(const char* from, uint8_t kept, char* out) {
#if HWY_TARGET == HWY_SCALAR
  for (unsigned bit = 0, next = 0; bit < 8; next += kept >> bit++ & 1) out[next] = from[bit];
#else
  const hn::Full64<uint8_t> d;
  const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(from));
  hn::StoreU(hn::TableLookupBytes(bytes, hn::LoadU(d, kPackings[kept].data())), d,
             reinterpret_cast<uint8_t*>(out));
#endif
  return out + std::popcount(kept);
}

HWY_INLINE char* copy_window(const Window& window, char* out) {
  std::memcpy(out, window.at, 64);
  return out + window.size;
}

HWY_INLINE char* pack_window(const char* from, uint64_t kept, char* out) {
#pragma GCC unroll 8
  for (size_t i = 0; i < 64; i += 8) out = pack_eight(from + i, static_cast<uint8_t>(kept >> i), out);
  return out;
}

struct Replacer {
  std::string_view replacement;
  char* out;
  size_t count = 0;

  HWY_INLINE void visit(const Window& window) {
    if (window.members == 0) {
      out = copy_window(window, out);
      return;
    }
    count += std::popcount(window.starts);
    const uint64_t kept = ~window.members & first_bits(window.size);
    if (replacement.empty()) {
      out = pack_window(window.at, kept, out);
      return;
    }
    char patched[128] = {};
    copy_window(window, patched);
    if (replacement.size() == 1) {
      for (uint64_t bits = window.starts; bits != 0; bits &= bits - 1)
        patched[std::countr_zero(bits)] = replacement[0];
      out = pack_window(patched, kept | window.starts, out);
      return;
    }
    size_t done = 0;
    for (uint64_t bits = window.members; bits != 0; bits &= bits - 1) {
      const size_t bit = std::countr_zero(bits);
      out = copy_padded(out, patched + done, bit - done);
      if ((window.starts >> bit & 1) != 0) out = std::copy(replacement.begin(), replacement.end(), out);
      done = bit + 1;
    }
    out = copy_padded(out, patched + done, window.size - done);
  }
};

size_t count_members(const CharMatcher& matcher, std::string_view text) {
  Counter counter;
  scan(matcher, text, counter);
  return counter.count;
}

uint32_t* find_members(const CharMatcher& matcher, std::string_view text, uint32_t* offsets) {
  Finder finder = {text.data(), offsets};
  scan(matcher, text, finder);
  return finder.out;
}

char* replace_members(const CharMatcher& matcher, std::string_view text, std::string_view replacement,
                      char* out, uint64_t& count) {
  Replacer replacer = {replacement, out};
  scan(matcher, text, replacer);
  count += replacer.count;
  return replacer.out;
}

}  // namespace
}  // namespace wring::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wring {
namespace {

HWY_EXPORT(count_members);
HWY_EXPORT(find_members);
HWY_EXPORT(replace_members);

// The first and last character that `lead` starts.
std::pair<char32_t, char32_t> codes_of_lead(char32_t lead) {
  if (lead < 0xE0) return {(lead & 0x1F) << 6, (lead & 0x1F) << 6 | 0x3F};
  if (lead < 0xF0)
    return {std::max<char32_t>((lead & 0xF) << 12, 0x800),
            (lead & 0xF) << 12 | (lead == 0xED ? 0x7FF : 0xFFF)};
  return {std::max<char32_t>((lead & 7) << 18, 0x10000),
          std::min((lead & 7) << 18 | 0x3FFFF, uint32_t{kLastCode})};
}

}  // namespace

CharMatcher::CharMatcher(CharSet set) : set_(std::move(set)) {
  for (unsigned byte = 0; byte < 256; ++byte) {
    if (set_.contains(byte < 0x80 ? byte : kStrayBase + byte)) tables_.singles.add(byte);
  }
  for (unsigned lead = 0xC2; lead <= 0xF4; ++lead) {
    const auto [first, last] = codes_of_lead(lead);
    if (!set_.is_uniform(first, last)) {
      tables_.mixed_leads.add(lead);
    } else if (set_.contains(first)) {
      tables_.full_leads.add(lead);
    }
  }
}

template <class Visit>
void CharMatcher::for_each_unit(std::string_view text, const Visit& visit) const {
  while (!text.empty()) {
    const Rune character = set_.first_unit(text);
    visit(text.substr(0, character.size), set_.contains(character.code));
    text.remove_prefix(character.size);
  }
}

size_t CharMatcher::count(std::string_view padded) const {
  if (settings().simd) return HWY_DYNAMIC_DISPATCH(count_members)(*this, padded);
  size_t members = 0;
  for_each_unit(padded, [&](std::string_view /*unit*/, bool member) { members += member ? 1 : 0; });
  return members;
}

size_t CharMatcher::find_all(std::string_view padded, uint32_t* offsets) const {
  if (settings().simd) return HWY_DYNAMIC_DISPATCH(find_members)(*this, padded, offsets) - offsets;
  size_t members = 0;
  for_each_unit(padded, [&](std::string_view unit, bool member) {
    if (member) offsets[members++] = unit.data() - padded.data();
  });
  return members;
}

char* CharMatcher::replace(std::string_view padded, std::string_view replacement, char* out,
                           uint64_t& count) const {
  if (settings().simd) return HWY_DYNAMIC_DISPATCH(replace_members)(*this, padded, replacement, out, count);
  for_each_unit(padded, [&](std::string_view unit, bool member) {
    const std::string_view bytes = member ? replacement : unit;
    out = std::copy(bytes.begin(), bytes.end(), out);
    count += member ? 1 : 0;
  });
  return out;
}

}  // namespace wring
#endif
