add_executable(wring-manual EXCLUDE_FROM_ALL generate.cpp)
target_link_libraries(wring-manual PRIVATE wring_core)
add_custom_target(manual COMMAND wring-manual ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})

if(BUILD_TESTING)
  set_target_properties(wring-manual PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-current $<TARGET_FILE:wring-manual>)
endif()
