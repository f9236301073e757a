#include "base/error.h"
#include "fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const wring::Error&) {
    // A refusal is the right answer to most inputs.
  }
  return 0;
}
