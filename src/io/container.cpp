#include "io/container.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/settings.h"
#include "io/bzip2_blocks.h"

namespace wring {
namespace {

using namespace std::string_view_literals;

// In a pattern, ? is any byte.
template <class... Patterns>
Match match(std::string_view bytes, Patterns... patterns) {
  const auto one = [bytes](std::string_view pattern) {
    for (size_t i = 0; i < std::min(bytes.size(), pattern.size()); ++i) {
      if (pattern[i] != '?' && pattern[i] != bytes[i]) return Match::no;
    }
    return bytes.size() >= pattern.size() ? Match::yes : Match::maybe;
  };
  return std::max({one(patterns)...});
}

// zstd and lz4 share these frames, which hold no data.
Match starts_skippable_frame(std::string_view bytes) {
  return !bytes.empty() && (bytes[0] & 0xF0) != 0x50 ? Match::no : match(bytes, "?\x2a\x4d\x18");
}

Match starts_gzip(std::string_view bytes) { return match(bytes, "\x1f\x8b\x08"); }

Match starts_zstd(std::string_view bytes) {
  return std::max(match(bytes, "\x28\xb5\x2f\xfd"), starts_skippable_frame(bytes));
}

Match starts_lz4(std::string_view bytes) {
  return std::max(match(bytes, "\x04\x22\x4d\x18"), starts_skippable_frame(bytes));
}

Match starts_bzip2(std::string_view bytes) {
  if (bytes.size() > 3 && (bytes[3] < '1' || bytes[3] > '9')) return Match::no;
  return match(bytes, "BZh?1AY&SY", "BZh?\x17\x72\x45\x38\x50\x90");
}

Match starts_xz(std::string_view bytes) { return match(bytes, kXzMagic); }
Match starts_zip(std::string_view bytes) {
  return match(bytes, "PK\3\4", "PK\5\6", "PK\7\x08", "PK00PK\3\4");
}
Match starts_7z(std::string_view bytes) { return match(bytes, "7z\xbc\xaf\x27\x1c"); }

// A tar's magic is far in, but text shows itself sooner: by a line end where the first member's name would
// be, or by what stands in place of its mode.
Match starts_tar(std::string_view bytes) {
  constexpr size_t kNameSize = 100;
  constexpr size_t kChecksum = 148;
  constexpr size_t kFieldSize = 8;
  constexpr size_t kHeaderSize = 512;
  if (bytes.substr(0, kNameSize).find_first_of("\r\n") != std::string_view::npos) return Match::no;
  if (bytes.size() <= kNameSize) return Match::maybe;
  if (bytes.substr(kNameSize, kFieldSize).find_first_not_of("01234567 \0"sv) != std::string_view::npos) {
    return Match::no;
  }
  if (bytes.size() >= kNameSize + kFieldSize &&
      bytes.substr(0, kChecksum).find('\0') == std::string_view::npos) {
    return Match::no;
  }
  constexpr size_t kMagic = 257;
  if (bytes.size() > kMagic && match(bytes.substr(kMagic), "ustar\0"sv, "ustar  \0"sv) == Match::yes) {
    return Match::yes;
  }
  if (bytes.size() < kHeaderSize) return Match::maybe;
  // The oldest tars have no magic, only the checksum.
  unsigned sum = 0;
  for (size_t i = 0; i < kHeaderSize; ++i) {
    sum += i >= kChecksum && i < kChecksum + kFieldSize ? ' ' : static_cast<unsigned char>(bytes[i]);
  }
  std::string_view field = bytes.substr(kChecksum, kFieldSize);
  field.remove_prefix(std::min(field.find_first_not_of(' '), field.size()));
  unsigned stated = 0;
  std::from_chars(field.begin(), field.end(), stated, 8);
  return stated == sum ? Match::yes : Match::no;
}

using Kind = Container::Kind;

constexpr std::array<Container, 13> kContainers = {{
    {"gzip", Kind::codec, starts_gzip, make_gzip_decoder, gzip_member_size},
    {"zstd", Kind::codec, starts_zstd, make_zstd_decoder, zstd_member_size},
    {"lz4", Kind::codec, starts_lz4, make_lz4_decoder, lz4_member_size},
    {"bzip2", Kind::codec, starts_bzip2, make_bzip2_decoder, bzip2_member_size, split_bzip2_blocks},
    {"xz", Kind::codec, starts_xz, make_xz_decoder, xz_member_size},
    {"zip", Kind::zip, starts_zip},
    {"7z", Kind::seven_zip, starts_7z},
    {"compress (.Z)", Kind::unreadable, [](std::string_view bytes) { return match(bytes, "\x1f\x9d\x90"); }},
    {"legacy lz4", Kind::unreadable, [](std::string_view bytes) { return match(bytes, "\x02\x21\x4c\x18"); }},
    {"lzip", Kind::unreadable, [](std::string_view bytes) { return match(bytes, "LZIP\1"); }},
    {"lzop", Kind::unreadable, [](std::string_view bytes) { return match(bytes, "\x89LZO\0"sv); }},
    {"rar", Kind::unreadable, [](std::string_view bytes) { return match(bytes, "Rar!\x1a\x07"); }},
    {"tar", Kind::tar, starts_tar},
}};

const Container& container_named(std::string_view name) {
  return *std::ranges::find(kContainers, name, &Container::name);
}

// Whether lz4's magic follows the skippable frames at the start.
bool is_lz4_after_skippable_frames(Lookahead& in) {
  constexpr size_t kHeaderSize = 8;
  for (size_t offset = 0; offset < kMiB;) {
    const std::string_view bytes = in.peek(offset + kHeaderSize);
    if (bytes.size() < offset + kHeaderSize) break;
    if (starts_skippable_frame(bytes.substr(offset)) == Match::no) {
      return starts_lz4(bytes.substr(offset)) == Match::yes;
    }
    offset += kHeaderSize + load<uint32_t>(bytes.data() + offset + 4);
  }
  return false;
}

}  // namespace

bool starts_with(Lookahead& in, const Container& container) {
  constexpr size_t kReadSize = 4 * kKiB;
  Match result = Match::maybe;
  while ((result = container.starts(in.buffered())) == Match::maybe && in.fill(kReadSize)) {
  }
  return result == Match::yes;
}

const Container* sniff(Lookahead& in) {
  for (const Container& container : kContainers) {
    if (!starts_with(in, container)) continue;
    return container.name == "zstd" && is_lz4_after_skippable_frames(in) ? &container_named("lz4")
                                                                         : &container;
  }
  // No text is just these bytes: they are what is left of a truncated stream.
  for (const Container& container : kContainers) {
    const std::string_view bytes = in.buffered();
    if (container.kind == Kind::codec && bytes.size() >= 2 && container.starts(bytes) == Match::maybe &&
        std::ranges::any_of(bytes, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; })) {
      return &container;
    }
  }
  return nullptr;
}

}  // namespace wring
