add_executable(numpy_driver driver.cpp)
target_link_libraries(numpy_driver PRIVATE tenon_expression)
target_compile_options(numpy_driver PRIVATE -O0)
set_target_properties(numpy_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME numpy COMMAND ${CMAKE_COMMAND} -DPYTHON=${TENON_PYTHON}
         -DDRIVER=$<TARGET_FILE:numpy_driver> -DCPU_TBB=${TENON_BUILD_CPU_TBB}
         -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
set_tests_properties(numpy PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "-- Skipped: ")
