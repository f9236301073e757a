find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One test program per folder, so that a change rebuilds little.
foreach(folder base filters io data lang format expr exec steps plan jobs cluster cli)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(tests)
    add_executable(${folder}_test ${tests})
    target_include_directories(${folder}_test PRIVATE .)
    target_compile_options(${folder}_test PRIVATE -O0)
    target_link_libraries(${folder}_test PRIVATE wring_core GTest::gtest_main GTest::gmock rapidcheck)
    add_test(NAME ${folder} COMMAND ${folder}_test)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  endif()
endforeach()

add_test(NAME differential COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/differential/run.py $<TARGET_FILE:wring>)
