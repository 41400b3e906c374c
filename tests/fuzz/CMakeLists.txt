# tools/test-fuzz makes a program of these. Any other build only compiles them, so that they keep up.
tenon_sources(sources .)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  # The library does not export its reading of capabilities.
  add_executable(tenon_fuzz ${sources}
                 "$<FILTER:$<TARGET_OBJECTS:tenon>,INCLUDE,/plugins/capabilities\\.cpp\\.>")
  target_link_options(tenon_fuzz PRIVATE -fsanitize=fuzzer)
  # The checks' own branches would steer the search.
  target_compile_options(tenon_fuzz PRIVATE -fno-sanitize=fuzzer-no-link)
else()
  add_library(tenon_fuzz OBJECT ${sources})
  target_compile_options(tenon_fuzz PRIVATE -O0)
  tenon_unite(tenon_fuzz)
endif()
find_package(fmt CONFIG REQUIRED)
target_include_directories(tenon_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(tenon_fuzz PRIVATE tenon_expression fmt::fmt nlohmann_json::nlohmann_json)
