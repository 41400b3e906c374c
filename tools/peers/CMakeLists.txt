find_package(TBB CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

add_executable(tenon_bench_limits limits.cpp)
set_target_properties(tenon_bench_limits PROPERTIES OUTPUT_NAME bench-limits
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_include_directories(tenon_bench_limits PRIVATE .)
target_link_libraries(tenon_bench_limits PRIVATE TBB::tbb hwy::hwy)
target_compile_definitions(tenon_bench_limits PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
