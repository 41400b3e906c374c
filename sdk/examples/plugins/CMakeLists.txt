# These stay out of the live plugins folder, where they would take work from cpu-tbb.
set(folder ${PROJECT_BINARY_DIR}/examples/plugins)

find_package(Eigen3 3.4 CONFIG REQUIRED)
tenon_add_plugin(example_eigen eigen ${folder} eigen.cpp)
target_link_libraries(example_eigen PRIVATE Eigen3::Eigen)
target_compile_definitions(example_eigen PRIVATE EIGEN_MPL2_ONLY)

find_package(Threads REQUIRED)
tenon_sources(sources queued)
tenon_add_plugin(example_queued queued ${folder} ${sources})
target_link_libraries(example_queued PRIVATE Threads::Threads)
