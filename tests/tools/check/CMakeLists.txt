# The plugins for command/test_check.py, and the check of cpu-tbb.
foreach(variant IN ITEMS host:false queued:true)
  string(REPLACE ":" ";" variant ${variant})
  list(POP_FRONT variant name own_memory)
  tenon_add_plugin(faulty_${name} ${name} ${PROJECT_BINARY_DIR}/tests/faulty faulty.cpp
                   faulty_memory.cpp)
  target_compile_definitions(faulty_${name} PRIVATE OWN_MEMORY=${own_memory})
  target_compile_options(faulty_${name} PRIVATE -Og)
  target_link_libraries(faulty_${name} PRIVATE Threads::Threads)
endforeach()
tenon_add_plugin(faulty_ops ops ${PROJECT_BINARY_DIR}/tests/faulty faulty_ops.cpp)
target_compile_options(faulty_ops PRIVATE -O0)

if(TENON_BUILD_CPU_TBB)
  tenon_add_plugin(faulty_linalg linalg ${PROJECT_BINARY_DIR}/tests/faulty faulty_linalg.cpp)
  target_compile_definitions(faulty_linalg PRIVATE CPU_TBB_PATH="${TENON_PLUGIN_DIR}/cpu-tbb.so")
  target_compile_options(faulty_linalg PRIVATE -O0)
  target_link_libraries(faulty_linalg PRIVATE ${CMAKE_DL_LIBS})

  add_test(NAME check_cpu_tbb
           COMMAND tenon_command check cpu-tbb --config ${PROJECT_SOURCE_DIR}/config/global.yaml)
  set_tests_properties(check_cpu_tbb PROPERTIES TIMEOUT 600
                       ENVIRONMENT TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)
endif()
