// The three functions that Highway's headers need from libhwy. Loading that library would cost every start
// 6 ms, which it spends calibrating a timer.
#ifdef __x86_64__

#include <hwy/targets.h>

#include <cstdio>
#include <cstdlib>

namespace hwy {

int64_t SupportedTargets() {
  const bool sse4 =
      __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("aes");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("fma");
  return HWY_STATIC_TARGET | (sse4 ? HWY_SSE4 : 0) | (avx2 ? HWY_AVX2 : 0);
}

ChosenTarget& GetChosenTarget() {
  static constinit ChosenTarget chosen;
  return chosen;
}

void Abort(const char* file, int line, const char* format, ...) {
  std::fprintf(stderr, "wring: internal error at %s:%d: %s\n", file, line, format);
  std::abort();
}

}  // namespace hwy

#endif
