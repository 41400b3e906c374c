# Runs this folder's tests with PYTHON and DRIVER. Only outside CI may they be skipped.
execute_process(COMMAND ${PYTHON} -c "import numpy, pytest; assert numpy.__version__ >= '2'"
                RESULT_VARIABLE unusable ERROR_QUIET)
if(unusable)
  set(reason "TENON_PYTHON (${PYTHON}) is not a Python with NumPy 2 and pytest")
  if("$ENV{CI}" STREQUAL "true")
    message(FATAL_ERROR "${reason}")
  endif()
  message(STATUS "Skipped: ${reason}")
  return()
endif()

set(backends --backend=reference)
if(CPU_TBB)
  list(APPEND backends --backend=cpu-tbb)
endif()
execute_process(COMMAND ${PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR}
                        --driver=${DRIVER} ${backends}
                COMMAND_ERROR_IS_FATAL ANY)
