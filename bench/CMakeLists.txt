add_executable(generate EXCLUDE_FROM_ALL generate.cpp)
