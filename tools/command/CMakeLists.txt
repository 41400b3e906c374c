find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)

tenon_sources(sources .)
add_executable(tenon_command ${sources})
set_target_properties(tenon_command PROPERTIES OUTPUT_NAME tenon)
target_link_libraries(tenon_command
  PRIVATE tenon_check tenon_expression CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# For support/text.hpp, so that outside text is escaped as the library does it.
target_include_directories(tenon_command PRIVATE ${PROJECT_SOURCE_DIR}/core)

# CLI11 and nlohmann/json are slow to optimise, so only the files that loop over elements are. The
# workloads are built as a user's code would be.
target_compile_options(tenon_command PRIVATE -O0)
tenon_unite(tenon_command)
set_source_files_properties(eval.cpp output.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(measure.cpp workloads.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
