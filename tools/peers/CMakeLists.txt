find_package(TBB CONFIG REQUIRED)

add_executable(tenon_bench_limits limits.cpp)
set_target_properties(tenon_bench_limits PROPERTIES OUTPUT_NAME bench-limits
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_include_directories(tenon_bench_limits PRIVATE .)
target_link_libraries(tenon_bench_limits PRIVATE TBB::tbb)
tenon_use_highway(tenon_bench_limits)
