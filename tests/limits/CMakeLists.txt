tenon_add_plugin(fixture_told told ${CMAKE_CURRENT_BINARY_DIR} told.c)
tenon_add_pytest(limits)

# A sanitizer cannot start under a cap on the address space.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_tests_properties(limits PROPERTIES DISABLED ON)
else()
  tenon_add_pytest(large_indices FULL FILE large_indices.py)
endif()
