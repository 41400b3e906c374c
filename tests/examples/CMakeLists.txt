# Runs an example in a folder, with any further arguments, and looks for a regular expression in what
# it prints.
function(tenon_add_example_test name example folder expected)
  # With a regular expression CTest ignores the exit status, so that has to show in the text.
  add_test(NAME example_${name} COMMAND sh -c "\"$0\" \"$@\" && echo succeeded"
                                        $<TARGET_FILE:example_${example}> ${ARGN}
           WORKING_DIRECTORY ${folder})
  set_tests_properties(example_${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
                       PASS_REGULAR_EXPRESSION "${expected}.*succeeded")
endfunction()

tenon_add_example_test(tour tour ${PROJECT_SOURCE_DIR}/sdk/examples/data "lasts 11.0357[0-9]* years")
tenon_add_example_test(embed embed ${CMAKE_CURRENT_BINARY_DIR} "window of 4: .1.5 2.5 3.5. by my-program\nsum: 7.5 by cpu-tbb\n.*no window of 9")
tenon_add_example_test(pipeline pipeline ${CMAKE_CURRENT_BINARY_DIR}
                       "first: .1.e-12 3.e-12 5.e-12.\nlast: 1.999999e-06\n")

set(backends reference)
if(TENON_BUILD_CPU_TBB)
  list(APPEND backends cpu-tbb)
endif()
foreach(backend IN LISTS backends)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${backend})
  file(WRITE ${folder}/global.yaml "backend: ${backend}\nrouting: {on_fallback: error}\n")
  tenon_add_example_test(ensemble_${backend} ensemble ${folder}
                         "computed by ${backend}.*: agrees.*: agrees.*: agrees")
endforeach()

# The same program on each backend, by YAML alone.
set(digits ${PROJECT_SOURCE_DIR}/sdk/examples/data/digits.npz)
set(learnt "read (9[7-9]|100)[.][0-9]% of 359 held-out digits")
if(TENON_BUILD_CPU_TBB)
  tenon_add_example_test(digits digits ${CMAKE_CURRENT_BINARY_DIR}/cpu-tbb
                         "epoch  1: .*${learnt}, computed by cpu-tbb" ${digits})
endif()
if(TARGET tenon_vulkan)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/vulkan-compute)
  file(WRITE ${folder}/global.yaml "backend: vulkan-compute\nrouting: {on_fallback: error}\n")
  add_test(NAME example_digits_vulkan CONFIGURATIONS full COMMAND example_digits ${digits}
           WORKING_DIRECTORY ${folder})
  set_tests_properties(example_digits_vulkan PROPERTIES TIMEOUT 3600 LABELS full
                       ENVIRONMENT TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
                       PASS_REGULAR_EXPRESSION "${learnt}, computed by vulkan-compute")
endif()

tenon_add_test(example_plugins plugins)
target_link_libraries(example_plugins_test PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(example_plugins_test example_eigen example_queued)
