find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(FastFloat REQUIRED)
find_package(simdjson REQUIRED)
find_package(Boost REQUIRED COMPONENTS iostreams)
pkg_check_modules(linked REQUIRED IMPORTED_TARGET libisal zlib libzstd libxxhash re2 libutf8proc)
# Only their headers are needed: linking them would slow every start, so they load on first use.
pkg_check_modules(loaded REQUIRED libarchive libcurl)

add_library(wring_dependencies INTERFACE)
target_include_directories(wring_dependencies SYSTEM INTERFACE ${loaded_INCLUDE_DIRS})
target_link_libraries(wring_dependencies INTERFACE
  Threads::Threads fmt::fmt hwy::hwy FastFloat::fast_float simdjson::simdjson Boost::iostreams
  PkgConfig::linked ${CMAKE_DL_LIBS})
