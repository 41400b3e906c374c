# Many threads, many runtimes, forks, exits, interrupts, full disks and huge tensors.
if(NOT TENON_BUILD_CPU_TBB)
  return()
endif()

add_executable(busy_exit busy_exit.cpp)
target_link_libraries(busy_exit PRIVATE tenon::tenon Threads::Threads)
target_compile_options(busy_exit PRIVATE -O0)
set_target_properties(busy_exit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

tenon_add_test(stress suites)
target_sources(stress_test PRIVATE ${PROJECT_SOURCE_DIR}/tools/check/run/posix/system.cpp)
target_include_directories(stress_test PRIVATE ${PROJECT_SOURCE_DIR}/tools/check)
add_dependencies(stress_test busy_exit double_remote tenon_cpu_tbb)
set_property(TEST stress APPEND PROPERTY LABELS concurrency)

set(environment TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
                TENON_BUILD_DIR=${PROJECT_BINARY_DIR})

# A test that `ctest --preset full` alone runs.
function(tenon_add_slow_stress name)
  add_test(NAME ${name} CONFIGURATIONS full COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 LABELS full ENVIRONMENT "${environment}")
endfunction()

tenon_add_slow_stress(stress_ten_minutes stress_test [soak])
# What malloc caches for each thread would count as in use.
set_property(TEST stress_ten_minutes APPEND PROPERTY ENVIRONMENT TENON_SOAK_SECONDS=600
             GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

# Without lavapipe, the test `vulkan` fails in CI.
if(DEFINED TENON_LAVAPIPE_ENVIRONMENT)
  list(APPEND environment ${TENON_LAVAPIPE_ENVIRONMENT})
  set(gpu --gpu=vulkan-compute)
  tenon_add_slow_stress(stress_vulkan stress_test [vulkan])
  # On AMD CPUs lavapipe leaks each time that it is unloaded.
  set_property(TEST stress_vulkan APPEND PROPERTY ENVIRONMENT LD_PRELOAD=libvulkan_lvp.so)
endif()

if(CMAKE_CXX_FLAGS MATCHES -fsanitize=address)
  add_test(NAME check_cpu_tbb_share COMMAND tenon_command check cpu-tbb --shard 1/4 --timeout 600
                                            --config ${PROJECT_SOURCE_DIR}/config/global.yaml)
  set_tests_properties(check_cpu_tbb_share PROPERTIES TIMEOUT 1800 LABELS sanitized
                                                      ENVIRONMENT "${environment}")
elseif(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  add_test(NAME core_threads COMMAND core_test *thread*)
  add_test(NAME cpu_tbb_threads COMMAND cpu_tbb_test -\# "*thread*,[#board_test]")
  set_tests_properties(core_threads cpu_tbb_threads PROPERTIES TIMEOUT 1800 LABELS concurrency
                                                               ENVIRONMENT "${environment}")
endif()

# Without the package, the test `python` fails in CI.
if(TARGET tenon_python)
  list(APPEND environment PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/python)
  tenon_add_pytest(stress_python ${gpu})
  tenon_add_pytest(stress_huge FULL TIMEOUT 1800 FILE huge_tensors.py)
  set_tests_properties(stress_python stress_huge PROPERTIES ENVIRONMENT "${environment}")
  set_tests_properties(stress_huge PROPERTIES RUN_SERIAL ON)
endif()
