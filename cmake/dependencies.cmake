find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(FastFloat REQUIRED)
find_package(simdjson REQUIRED)
find_package(Boost REQUIRED)
# Only their headers are needed: linking them would slow every start, so they load on first use.
pkg_check_modules(loaded REQUIRED libarchive libcurl)
find_path(readstat_INCLUDE_DIR readstat.h REQUIRED)

add_library(wring_dependencies INTERFACE)
target_include_directories(wring_dependencies SYSTEM INTERFACE ${loaded_INCLUDE_DIRS} ${readstat_INCLUDE_DIR})
target_link_libraries(wring_dependencies INTERFACE
  Threads::Threads fmt::fmt hwy::hwy FastFloat::fast_float simdjson::simdjson Boost::headers ${CMAKE_DL_LIBS})
# Each shared library adds about 0.1 ms to every start, so an archive is taken where there is one.
foreach(name boost_iostreams bz2 lzma lz4 deflate z zstd isal xxhash re2 utf8proc)
  find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  target_link_libraries(wring_dependencies INTERFACE ${${name}_LIBRARY})
endforeach()
# On x86-64 this drops libhwy too: see src/base/simd_targets.cpp.
target_link_options(wring_dependencies INTERFACE LINKER:--as-needed LINKER:--gc-sections)
# The kernels are built for AVX2, SSE4 and the baseline. AVX-512 is left out because no test has run on it.
target_compile_definitions(wring_dependencies INTERFACE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3|HWY_AVX3_DL)")
