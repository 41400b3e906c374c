# The cases and their comparison use the public API alone, and no test framework.
tenon_sources(case_sources cases)
add_library(tenon_cases STATIC ${case_sources})
target_include_directories(tenon_cases PUBLIC .)
target_link_libraries(tenon_cases PUBLIC tenon::tenon)
# Only the loops over elements repay optimisation.
target_compile_options(tenon_cases PRIVATE -O0)
set_source_files_properties(cases/compare.cpp cases/input.cpp cases/values.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)

if(TENON_BUILD_CPU_TBB)
  tenon_add_test(property suites)
  target_link_libraries(property_test PRIVATE tenon_cases)
endif()
