#include "io/lazy_library.h"

#include <dlfcn.h>

#include "base/error.h"

namespace wring {

void* LazyLibrary::symbol(const char* name) const {
  void* library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  void* address = library == nullptr ? nullptr : dlsym(library, name);
  if (address == nullptr) throw Error("{} needs the library {}: {}", purpose, file, dlerror());
  return address;
}

}  // namespace wring
