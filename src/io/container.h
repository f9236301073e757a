// The table of containers, and how each is told by its first bytes.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "io/decoder.h"
#include "io/lookahead.h"

namespace wring {

enum class Match { no, maybe, yes };

struct Container {
  enum class Kind { codec, zip, tar, seven_zip, unreadable };

  std::string_view name;
  Kind kind;
  // `maybe` only if more bytes could change the answer.
  Match (*starts)(std::string_view bytes);

  // For codecs, whose streams are a series of members.
  std::unique_ptr<Decoder> (*make_decoder)() = nullptr;
  // Where the first member probably ends, without decoding it: past the bytes if more are needed, 0 if
  // unknown.
  size_t (*member_size)(std::string_view bytes) = nullptr;
  // Rewrites the stream into smaller members.
  std::unique_ptr<ByteSource> (*split_members)(std::unique_ptr<Lookahead> in) = nullptr;
};

// Null for anything else. Waits for no more bytes than it takes to tell.
const Container* sniff(Lookahead& in);
bool starts_with(Lookahead& in, const Container& container);

}  // namespace wring
