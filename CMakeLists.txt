cmake_minimum_required(VERSION 3.25)
project(wring VERSION 1.0.0 DESCRIPTION "Flat-file ETL in one pass" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -ftree-vectorize -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BUILD_TESTING "Build the tests" ON)
option(WRING_WERROR "Treat warnings as errors" OFF)
set(WRING_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -ffunction-sections $<$<BOOL:${WRING_WERROR}>:-Werror>)
if(WRING_SANITIZE)
  add_compile_options(-fsanitize=${WRING_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${WRING_SANITIZE})
endif()

include(cmake/dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp filters/*.cpp)
list(FILTER sources EXCLUDE REGEX "src/cli/main.cpp$")
add_library(wring_core STATIC ${sources})
target_include_directories(wring_core PUBLIC src .)
target_link_libraries(wring_core PUBLIC wring_dependencies)

add_executable(wring src/cli/main.cpp)
target_compile_definitions(wring PRIVATE WRING_VERSION="${PROJECT_VERSION}")
target_link_libraries(wring PRIVATE wring_core)

add_subdirectory(bench)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(man)
