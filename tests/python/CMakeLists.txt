if(NOT TARGET tenon_python OR NOT TENON_BUILD_CPU_TBB)
  add_test(NAME python COMMAND sh -c "echo 'the Python package is not built: it needs nanobind'
                                      test \"$CI\" != true && exit 77")
  set_tests_properties(python PROPERTIES SKIP_RETURN_CODE 77)
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    set_tests_properties(python PROPERTIES DISABLED ON)
  endif()
  return()
endif()

# Runs the tests that `marks` selects on one backend. FULL leaves that to `ctest --preset full`.
# Other arguments go to pytest.
function(tenon_test_package name backend marks)
  cmake_parse_arguments(arg FULL "" "" ${ARGN})
  if(arg_FULL)
    set(only CONFIGURATIONS full)
  endif()
  add_test(NAME ${name} ${only} COMMAND ${TENON_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                        ${CMAKE_CURRENT_SOURCE_DIR} --backend=${backend} -m ${marks}
                                        ${arg_UNPARSED_ARGUMENTS})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python TENON_BUILD_DIR=${PROJECT_BINARY_DIR}
                  TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
                  TENON_CONFIG=${PROJECT_SOURCE_DIR}/config/global.yaml)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
  if(only)
    set_tests_properties(${name} PROPERTIES TIMEOUT 7200 LABELS full)
  endif()
endfunction()

tenon_test_package(python cpu-tbb "not full")
tenon_test_package(python_full cpu-tbb full FULL)
if(TARGET tenon_vulkan)
  tenon_test_package(python_vulkan vulkan-compute "every_backend and not full")
  tenon_test_package(python_vulkan_rest vulkan-compute "not every_backend and not full" FULL)
  tenon_test_package(python_vulkan_minilm vulkan-compute full FULL -k test_the_real_model)
endif()
