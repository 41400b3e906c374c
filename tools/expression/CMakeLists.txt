tenon_sources(sources .)
add_library(tenon_expression STATIC ${sources})
target_include_directories(tenon_expression PUBLIC . ..)
target_include_directories(tenon_expression PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(tenon_expression PUBLIC tenon_functions)
# The time goes to the library's kernels; optimising the parser further only lengthens the build.
target_compile_options(tenon_expression PRIVATE -O1)
tenon_precompile(tenon_expression)
