tenon_sources(rows rows)
add_library(tenon_rows OBJECT ${rows})
target_include_directories(tenon_rows PRIVATE ..)
target_link_libraries(tenon_rows PRIVATE tenon::sdk)
# A row only hands its arguments on, so optimising it further would only lengthen the build.
target_compile_options(tenon_rows PRIVATE -O1)
tenon_unite(tenon_rows)

tenon_sources(sources .)
list(REMOVE_ITEM sources ${rows})
add_library(tenon_functions STATIC ${sources} $<TARGET_OBJECTS:tenon_rows>)
target_include_directories(tenon_functions PUBLIC ..)
target_link_libraries(tenon_functions PUBLIC tenon::tenon)
tenon_unite(tenon_functions)
# GCC 12 warns falsely where it can inline a Value's move.
set_source_files_properties(value.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
