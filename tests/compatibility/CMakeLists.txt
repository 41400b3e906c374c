# A sanitizer changes what the library exports, and what a program must link.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  tenon_add_pytest(compatibility)
  set_property(TEST compatibility APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
