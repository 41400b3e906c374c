# These run on lavapipe, Mesa's software driver, whatever else the machine has.
file(GLOB lavapipe /usr/share/vulkan/icd.d/lvp_icd*.json /usr/local/share/vulkan/icd.d/lvp_icd*.json)
find_library(TENON_VULKAN_LOADER libvulkan.so.1)
if(NOT TARGET tenon_vulkan OR NOT lavapipe OR NOT TENON_VULKAN_LOADER)
  add_test(NAME vulkan COMMAND sh -c "echo 'vulkan-compute was not built, or lavapipe is missing'
                                      test \"$CI\" != true && exit 77")
  set_tests_properties(vulkan PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
string(REPLACE ";" ":" lavapipe "${lavapipe}")

add_library(posing_vulkan_loader SHARED loader/posing_loader.cpp)
target_include_directories(posing_vulkan_loader SYSTEM PRIVATE ${TENON_VULKAN_INCLUDE_DIR})
target_compile_definitions(posing_vulkan_loader PRIVATE VK_NO_PROTOTYPES
                           REAL_LOADER="${TENON_VULKAN_LOADER}")
target_compile_options(posing_vulkan_loader PRIVATE -O0)
target_link_libraries(posing_vulkan_loader PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(posing_vulkan_loader PROPERTIES OUTPUT_NAME vulkan SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/posing-vulkan)

tenon_add_test(vulkan suites)
target_include_directories(vulkan_test PRIVATE loader)
target_link_libraries(vulkan_test PRIVATE posing_vulkan_loader)
add_dependencies(vulkan_test tenon_vulkan)
tenon_add_pytest(vulkan_command)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests/cache/mesa)

# One thread to a test, since CTest runs as many tests as there are cores.
# Newer validation layers follow what a shader reads and writes only when they are asked to.
set(environment VK_ICD_FILENAMES=${lavapipe} LP_NUM_THREADS=1
                VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC=true
                MESA_SHADER_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache/mesa)
set(TENON_LAVAPIPE_ENVIRONMENT ${environment} PARENT_SCOPE)
set_property(TEST vulkan vulkan_command APPEND PROPERTY ENVIRONMENT ${environment})
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=address)
  # A suppression can name only a library that is still loaded at exit.
  set_property(TEST vulkan PROPERTY ENVIRONMENT_MODIFICATION
               LD_PRELOAD=path_list_append:libVkLayer_khronos_validation.so
               "LSAN_OPTIONS=set:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/lsan.supp'")
endif()

# Runs `tenon check` under the validation layer, with further arguments.
function(tenon_check_vulkan name)
  cmake_parse_arguments(PARSE_ARGV 1 check FULL "" "")
  set(when)
  if(check_FULL)
    set(when CONFIGURATIONS full)
  endif()
  add_test(NAME check_vulkan_${name} ${when}
           COMMAND tenon_command check $<TARGET_FILE:tenon_vulkan> --param validate=true --timeout 300
                   --config ${PROJECT_SOURCE_DIR}/config/global.yaml ${check_UNPARSED_ARGUMENTS})
  set_tests_properties(check_vulkan_${name} PROPERTIES TIMEOUT 1800 COST 100
                       ENVIRONMENT "TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache;${environment}")
  if(check_FULL)
    set_tests_properties(check_vulkan_${name} PROPERTIES LABELS full)
  endif()
endfunction()

# Lavapipe takes a quarter of an hour to compile and run the whole in both modes. So the usual tests
# have BackendBase's methods in the four main dtypes, and a share of all the rest.
set(methods copy einsum concatenate stack cholesky randn abs mean fft fftfreq)
set(dtypes float32 float64 complex64 complex128)
list(TRANSFORM methods PREPEND --op=)
list(TRANSFORM dtypes PREPEND --dtype=)
tenon_check_vulkan(methods ${methods} ${dtypes})
tenon_check_vulkan(share --shard 3/8)
tenon_check_vulkan(minimal_share --shard 2/7 --param minimal=true)
foreach(part RANGE 1 4)
  tenon_check_vulkan(${part} FULL --shard ${part}/4)
  tenon_check_vulkan(minimal_${part} FULL --shard ${part}/4 --param minimal=true)
endforeach()
set(kernels copy cholesky fft sum argmax cumsum matmul take put sort argsort solve det)
list(TRANSFORM kernels PREPEND --op=)
tenon_check_vulkan(wide FULL ${kernels} --dtype=float16 --dtype=complex64 --param wide=true)
