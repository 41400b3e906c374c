# Without the package, the test `python` fails in CI.
if(NOT TARGET tenon_python OR NOT TENON_BUILD_CPU_TBB OR NOT TENON_BUILD_EXAMPLES)
  return()
endif()
tenon_add_pytest(docs -m "not full")
tenon_add_pytest(docs_full FULL TIMEOUT 7200 -m full)
set_tests_properties(docs_full PROPERTIES RUN_SERIAL ON)
set_property(TEST docs docs_full APPEND PROPERTY ENVIRONMENT ${TENON_LOCAL_MPI})
