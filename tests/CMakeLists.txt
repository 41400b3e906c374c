if(WIN32)
  add_subdirectory(windows)
  return()
endif()

find_package(Catch2 CONFIG REQUIRED)  # 2.13 or 3
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_library(tenon_test_support STATIC support/main.cpp support/support.cpp)
if(Catch2_VERSION VERSION_LESS 3)
  tenon_precompile(tenon_test_support catch2/catch.hpp)
else()
  tenon_precompile(tenon_test_support catch2/catch_all.hpp)
endif()
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(tenon_test_support PUBLIC .)
target_link_libraries(tenon_test_support PUBLIC tenon::tenon Catch2::Catch2 Threads::Threads)
# Tests spend their time in the library; optimising them would only lengthen the build.
target_compile_options(tenon_test_support PUBLIC -O0)
target_compile_definitions(tenon_test_support PUBLIC
  CATCH_CONFIG_FAST_COMPILE
  TENON_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TENON_BUILD_DIR="${PROJECT_BINARY_DIR}")

add_subdirectory(fixtures)
add_subdirectory(tools)
add_subdirectory(install)

# The Catch2 programs, which have the label `cpp`, with the backends that they load.
add_custom_target(tenon_cpp_tests)
add_dependencies(tenon_cpp_tests tenon_backends)

# Under ASan, vector code is some tens of times slower.
set(cpp_test_seconds 600)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set(cpp_test_seconds 3600)
endif()

# A Catch2 program `name`_test from the files under some folders.
function(tenon_add_test name)
  tenon_sources(sources ${ARGN})
  if(sources)
    add_executable(${name}_test ${sources})
    target_link_libraries(${name}_test PRIVATE tenon_test_support)
    tenon_unite(${name}_test)
    target_precompile_headers(${name}_test REUSE_FROM tenon_test_support)
    # A precompiled header serves only code that is compiled as it was: -fPIC, not -fPIE.
    target_compile_options(${name}_test PRIVATE -fPIC)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(tenon_cpp_tests ${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES TIMEOUT ${cpp_test_seconds} LABELS cpp
                         ENVIRONMENT TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)
  endif()
endfunction()

# Runs pytest on the current folder, or on one FILE of it, with any further arguments. FULL leaves
# that to `ctest --preset full`. Only outside CI may it be skipped.
function(tenon_add_pytest name)
  cmake_parse_arguments(arg FULL "FILE;TIMEOUT" "" ${ARGN})
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 600)
  endif()
  if(arg_FULL)
    set(only CONFIGURATIONS full)
  endif()
  if(TENON_PYTHON)
    add_test(NAME ${name} ${only}
             COMMAND ${TENON_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                     ${CMAKE_CURRENT_SOURCE_DIR}/${arg_FILE} ${arg_UNPARSED_ARGUMENTS})
  else()
    add_test(NAME ${name} ${only}
             COMMAND sh -c "echo 'TENON_PYTHON does not name a Python with NumPy and pytest'
                            test \"$CI\" != true && exit 77")
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77 ENVIRONMENT
    "TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache;TENON_BUILD_DIR=${PROJECT_BINARY_DIR};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  if(arg_FULL)
    set_tests_properties(${name} PROPERTIES LABELS full)
  endif()
endfunction()

add_subdirectory(tree)
add_subdirectory(compatibility)
add_subdirectory(tools/check)
add_subdirectory(tools/command)
add_subdirectory(limits)
if(TENON_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

tenon_add_test(core core/autograd core/fusion core/ops core/routing core/runtime core/tensor)
add_subdirectory(doubles)
add_subdirectory(core/internals)
tenon_add_test(config core/config core/platform core/plugins)
tenon_add_test(nn core/nn)
tenon_add_test(io core/io)
add_dependencies(io_test double_remote)
tenon_add_test(cpu_tbb plugins/cpu-tbb)
add_subdirectory(plugins/vulkan-compute)
add_subdirectory(gpu)
add_subdirectory(property)
add_subdirectory(fuzz)
add_subdirectory(numpy)
add_subdirectory(embedding)
add_subdirectory(cuda)
add_subdirectory(python)
add_subdirectory(stress)
add_subdirectory(mpi)
add_subdirectory(docs)

# The library does not export its reading of the CPU quota, so this test compiles it too.
target_sources(config_test PRIVATE ${PROJECT_SOURCE_DIR}/core/platform/posix/cores.cpp)
target_include_directories(config_test PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(config_test PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(config_test tenon_fixtures)

# Nor does cpu-tbb export how its threads share work, or how its quicksort is steered.
set(device ${PROJECT_SOURCE_DIR}/plugins/cpu-tbb/device)
add_library(cpu_tbb_parts OBJECT ${device}/board.cpp ${device}/fork_safe_mutex.cpp
                                 ${device}/../order/quicksort.cpp)
target_include_directories(cpu_tbb_parts PUBLIC ${PROJECT_SOURCE_DIR}/plugins/cpu-tbb)
tenon_use_highway(cpu_tbb_parts)
target_link_libraries(cpu_tbb_test PRIVATE cpu_tbb_parts)
