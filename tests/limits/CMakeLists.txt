tenon_add_plugin(fixture_told told ${CMAKE_CURRENT_BINARY_DIR} told.c)
tenon_add_pytest(limits)

# A sanitizer cannot start under a cap on the address space.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_tests_properties(limits PROPERTIES DISABLED ON)
elseif(TENON_PYTHON)
  add_test(NAME large_indices CONFIGURATIONS full COMMAND ${TENON_PYTHON} -B -m pytest -q
           -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/large_indices.py)
  set_tests_properties(large_indices PROPERTIES LABELS full
                       ENVIRONMENT TENON_BUILD_DIR=${PROJECT_BINARY_DIR})
endif()
