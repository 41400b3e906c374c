find_package(fmt CONFIG REQUIRED)

add_executable(tenon_bench_routing main.cpp posing.cpp)
set_target_properties(tenon_bench_routing PROPERTIES OUTPUT_NAME bench-routing
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_link_libraries(tenon_bench_routing PRIVATE tenon::tenon fmt::fmt)
