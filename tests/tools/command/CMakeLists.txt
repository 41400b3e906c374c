# The command, run as a user runs it.

set(environment TENON_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
                TENON_BUILD_DIR=${PROJECT_BINARY_DIR} "CMAKE_GENERATOR=${CMAKE_GENERATOR}")

set(TENON_PYTHON "" CACHE FILEPATH "A Python with NumPy 2.3 or later and pytest, for the tests")
if(TENON_PYTHON)
  add_test(NAME command COMMAND ${TENON_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR})
else()
  add_test(NAME command COMMAND sh -c "echo 'TENON_PYTHON does not name a Python with NumPy and pytest'
                                       test \"$CI\" != true && exit 77")
endif()
set_tests_properties(command PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                     ENVIRONMENT "${environment}")
