// Libraries that few runs need are loaded by their first call, since linking them would slow every start.
#pragma once

namespace wring {

struct LazyLibrary {
  const char* file;     // "libarchive.so.13"
  const char* purpose;  // "reading archives"

  // Throws an Error that names the library if it is not installed.
  void* symbol(const char* name) const;
};

}  // namespace wring

// `function` of `library` (a namespace-scope constant), typed by its header:
// WRING_LAZY(kCurl, curl_easy_init)().
#define WRING_LAZY(library, function)                                                                 \
  ([] {                                                                                               \
    static const auto address = reinterpret_cast<decltype(&(function))>((library).symbol(#function)); \
    return address;                                                                                   \
  }())
