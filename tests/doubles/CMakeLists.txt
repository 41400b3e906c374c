# Plugins that stand in for other people's, each alone in build/tests/doubles/NAME.
foreach(source IN ITEMS tiny.c named.c protocol.cpp remote.cpp)
  cmake_path(GET source STEM name)
  tenon_add_plugin(double_${name} ${name} ${PROJECT_BINARY_DIR}/tests/doubles/${name} ${source})
  target_compile_options(double_${name} PRIVATE -O0)
  add_dependencies(core_test double_${name})
endforeach()
target_compile_definitions(double_remote PRIVATE CPU_TBB_PATH="${TENON_PLUGIN_DIR}/cpu-tbb.so")
target_link_libraries(double_remote PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(double_tiny PRIVATE -pedantic-errors)

# These are linked in, so that a test can steer and watch them.
target_sources(tenon_test_support PRIVATE posing.cpp)
target_link_libraries(tenon_test_support PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(core_test PRIVATE nlohmann_json::nlohmann_json)
