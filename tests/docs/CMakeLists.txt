# Without the package, the test `python` fails in CI.
if(NOT TARGET tenon_python OR NOT TENON_BUILD_CPU_TBB OR NOT TENON_BUILD_EXAMPLES)
  return()
endif()
tenon_add_pytest(docs -m "not full")
add_test(NAME docs_full CONFIGURATIONS full COMMAND ${TENON_PYTHON} -B -m pytest -q -rs
         -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR} -m full)
set_tests_properties(docs_full PROPERTIES TIMEOUT 7200 LABELS full RUN_SERIAL ON)
set_property(TEST docs docs_full APPEND PROPERTY ENVIRONMENT ${TENON_LOCAL_MPI}
             TENON_BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE_GENERATOR=${CMAKE_GENERATOR})
