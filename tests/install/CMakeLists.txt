# Each script builds on Tenon from outside the checkout, with this build's compiler and flags.
function(tenon_add_script_test name)
  add_test(NAME ${name} ${ARGN} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh
                                        ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set(environment CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}"
                  CC=${CMAKE_C_COMPILER} "CFLAGS=${CMAKE_C_FLAGS}"
                  "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT "${environment}")
endfunction()

if(TENON_INSTALL AND TENON_BUILD_CPU_TBB)
  tenon_add_script_test(install)
  # These run only under `ctest --preset full`.
  foreach(name IN ITEMS packages subproject)
    tenon_add_script_test(${name} CONFIGURATIONS full)
    set_tests_properties(${name} PROPERTIES LABELS full)
  endforeach()
endif()
