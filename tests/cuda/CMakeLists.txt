if(NOT TARGET tenon_cuda)
  add_test(NAME cuda COMMAND sh -c "echo 'cuda is not built: it needs the CUDA toolkit, 13 or later'
                                    test \"$CI\" != true && exit 77")
  set_tests_properties(cuda PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

find_package(CUDAToolkit REQUIRED QUIET)
set(TENON_CUDA_DOUBLE_DIR ${PROJECT_BINARY_DIR}/tests/cuda-double)
add_subdirectory(double)

tenon_add_pytest(cuda)
set_property(TEST cuda APPEND PROPERTY ENVIRONMENT TENON_REAL_NVRTC=${CUDA_nvrtc_LIBRARY})
# A sanitizer cannot be loaded into a Python that has started without it.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize OR NOT TENON_INSTALL)
  set_tests_properties(cuda PROPERTIES DISABLED ON)
endif()

# Runs `tenon check` on the double, with further arguments. FULL leaves it to `ctest --preset full`.
function(tenon_check_cuda name)
  cmake_parse_arguments(check FULL "" "OPS;DTYPES;MORE" ${ARGN})
  list(TRANSFORM check_OPS PREPEND --op=)
  list(TRANSFORM check_DTYPES PREPEND --dtype=)
  if(check_FULL)
    set(only CONFIGURATIONS full)
  endif()
  add_test(NAME ${name} ${only}
           COMMAND tenon_command check $<TARGET_FILE:tenon_cuda> --timeout 300
                   --config ${PROJECT_SOURCE_DIR}/config/global.yaml
                   ${check_OPS} ${check_DTYPES} ${check_MORE})
  set_tests_properties(${name} PROPERTIES TIMEOUT 3000
    FAIL_REGULAR_EXPRESSION "failed, [1-9][0-9]* fell back"
    ENVIRONMENT TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${TENON_CUDA_DOUBLE_DIR})
  if(check_FULL)
    set_tests_properties(${name} PROPERTIES LABELS full FIXTURES_SETUP cuda_kernels)
  endif()
endfunction()

# Between them, these have every dtype, and every kernel with the libraries and without.
set(library_ops matmul irfft cholesky solve det lu)
tenon_check_cuda(check_cuda_dtypes OPS multiply)
tenon_check_cuda(check_cuda_kernels DTYPES float32
                 OPS exp sum argmax cumsum take put sort einsum rand randn)
tenon_check_cuda(check_cuda_libraries OPS ${library_ops} DTYPES float64 complex64)
tenon_check_cuda(check_cuda_orthogonal OPS qr eigh eig svd DTYPES float64)
tenon_check_cuda(check_cuda_complex_orthogonal OPS qr svd DTYPES complex64)
tenon_check_cuda(check_cuda_own_kernels OPS ${library_ops} DTYPES complex128
                 MORE --param own_kernels=true)

tenon_check_cuda(check_cuda_all_1 FULL MORE --shard 1/2)
tenon_check_cuda(check_cuda_all_2 FULL MORE --shard 2/2)
tenon_check_cuda(check_cuda_all_own_kernels FULL OPS ${library_ops} fft ifft rfft inv
                 MORE --param own_kernels=true)
if(TENON_PYTHON)
  add_test(NAME cuda_compile_all CONFIGURATIONS full
           COMMAND ${TENON_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/real_nvrtc.py
                   ${PROJECT_BINARY_DIR}/tests/cache/cuda)
  set_tests_properties(cuda_compile_all PROPERTIES TIMEOUT 3000 LABELS full
                       FIXTURES_REQUIRED cuda_kernels ENVIRONMENT TENON_REAL_NVRTC=${CUDA_nvrtc_LIBRARY})
endif()
