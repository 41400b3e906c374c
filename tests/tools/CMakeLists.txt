add_test(NAME tools_run
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run_test.sh ${PROJECT_SOURCE_DIR})
add_test(NAME layout
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layout_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(tools_run layout PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
