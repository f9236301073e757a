// The codecs that load on first use.
#pragma once

#include "io/lazy_library.h"

namespace wring {

inline constexpr LazyLibrary kBzip2Library = {"libbz2.so.1", "bzip2"};
inline constexpr LazyLibrary kXzLibrary = {"liblzma.so.5", "xz"};
inline constexpr LazyLibrary kLz4Library = {"liblz4.so.1", "lz4"};

// ISA-L's inflate for other processors can mistake a block for the last one.
#ifdef __x86_64__
inline constexpr bool kUsesIsal = true;
#else
inline constexpr bool kUsesIsal = false;
#endif

}  // namespace wring
