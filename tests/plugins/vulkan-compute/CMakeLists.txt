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
set(tests vulkan vulkan_command)

# Runs `tenon check` under the validation layer, with further arguments.
function(tenon_check_vulkan name)
  add_test(NAME ${name} COMMAND tenon_command check $<TARGET_FILE:tenon_vulkan> --param validate=true
                                --config ${PROJECT_SOURCE_DIR}/config/global.yaml --timeout 300 ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 3000
                       ENVIRONMENT TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)
  set(tests ${tests} ${name} PARENT_SCOPE)
endfunction()

tenon_check_vulkan(check_vulkan_1 --shard 1/2)
tenon_check_vulkan(check_vulkan_2 --shard 2/2)
tenon_check_vulkan(check_vulkan_minimal --param minimal=true)

# One thread to a test: CTest runs as many tests as there are cores.
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT VK_ICD_FILENAMES=${lavapipe} LP_NUM_THREADS=1
             MESA_SHADER_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache/mesa)
