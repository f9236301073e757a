set(targets copybook csv fixed language numbers)

if(NOT WRING_FUZZ)
  # Compiled with the other tests, so that the targets keep up with the code.
  file(GLOB all_sources CONFIGURE_DEPENDS *.cpp)
  add_library(fuzz_objects OBJECT ${all_sources})
  target_compile_options(fuzz_objects PRIVATE -O0)
  target_link_libraries(fuzz_objects PRIVATE wring_core)
  return()
endif()

# Only the parsers and what they call, which is a fraction of wring_core.
set(parsers ${sources})
list(FILTER parsers INCLUDE REGEX "/src/(base|data|lang|format)/|/src/io/(lookahead|encoding)|/filters/utf8")
list(FILTER parsers EXCLUDE REGEX "/src/format/(json|sas|stored|input_formats|row_codec|[a-z]*_?encode)")
add_library(fuzz_support STATIC ${parsers} scanning.cpp)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_support PUBLIC wring_dependencies)
target_compile_options(fuzz_support PUBLIC -O1 -fsanitize=fuzzer-no-link)
compile_by_folder(fuzz_support)

foreach(target ${targets})
  add_executable(fuzz_${target} ${target}.cpp entry.cpp)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_support -fsanitize=fuzzer)
endforeach()
