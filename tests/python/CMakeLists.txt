if(NOT TARGET tenon_python OR NOT TENON_BUILD_CPU_TBB)
  add_test(NAME python COMMAND sh -c "echo 'the Python package is not built: it needs nanobind'
                                      test \"$CI\" != true && exit 77")
  set_tests_properties(python PROPERTIES SKIP_RETURN_CODE 77)
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    set_tests_properties(python PROPERTIES DISABLED ON)
  endif()
  return()
endif()

# Runs the tests that `marks` selects on one backend. Other arguments go to tenon_add_pytest.
function(tenon_test_package name backend marks)
  tenon_add_pytest(${name} --backend=${backend} -m ${marks} ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
               TENON_CONFIG=${PROJECT_SOURCE_DIR}/config/global.yaml)
endfunction()

tenon_test_package(python cpu-tbb "not full" TIMEOUT 900)
tenon_test_package(python_full cpu-tbb full FULL TIMEOUT 7200)
if(TARGET tenon_vulkan)
  tenon_test_package(python_vulkan vulkan-compute "every_backend and not full" TIMEOUT 900)
  tenon_test_package(python_vulkan_rest vulkan-compute "not every_backend and not full"
                     FULL TIMEOUT 7200)
  tenon_test_package(python_vulkan_minilm vulkan-compute full -k test_the_real_model
                     FULL TIMEOUT 7200)
endif()
