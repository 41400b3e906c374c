tenon_sources(sources .)
add_library(tenon_functions STATIC ${sources})
target_include_directories(tenon_functions PUBLIC ..)
target_link_libraries(tenon_functions PUBLIC tenon::tenon)
tenon_precompile(tenon_functions)

# A row only hands its arguments on, so optimising it further would only lengthen the build.
list(FILTER sources INCLUDE REGEX "/rows/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O1)
