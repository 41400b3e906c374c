tenon_add_pytest(c_api)

add_executable(realtime_test realtime_test.cpp)
target_link_libraries(realtime_test PRIVATE tenon_test_support)
set_target_properties(realtime_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME realtime COMMAND realtime_test)

# A sanitizer replaces the allocator, and cannot be loaded into a Python that has started without it.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_tests_properties(c_api realtime PROPERTIES DISABLED ON)
else()
  tenon_add_pytest(large_files FULL FILE large_files.py)
endif()
