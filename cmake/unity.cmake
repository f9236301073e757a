# Reading and instantiating the standard headers is most of a file's cost, for the compiler and clang-tidy alike.
# A folder at a time, it is paid once.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WRING_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  foreach(file ${files})
    # These include a library in a way of their own; Highway's kernels even include themselves.
    file(STRINGS ${file} stands_alone REGEX "foreach_target|XXH_INLINE_ALL")
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(group AND NOT stands_alone)
      set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
