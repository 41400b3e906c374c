add_executable(tenon_bench_training main.cpp)
set_target_properties(tenon_bench_training PROPERTIES OUTPUT_NAME bench-training
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_link_libraries(tenon_bench_training PRIVATE tenon::tenon)
