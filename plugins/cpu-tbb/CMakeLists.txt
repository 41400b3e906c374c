find_package(TBB CONFIG REQUIRED)

tenon_sources(sources device map random linalg fft order convolve)
tenon_add_plugin(tenon_cpu_tbb cpu-tbb ${TENON_PLUGIN_DIR} plugin.cpp ${sources})
target_include_directories(tenon_cpu_tbb PRIVATE .)
target_link_libraries(tenon_cpu_tbb PRIVATE TBB::tbb)
tenon_use_highway(tenon_cpu_tbb)
target_compile_options(tenon_cpu_tbb PRIVATE -fno-math-errno)
# These leave their loops to the compiler, which at -O2 vectorises none of unknown length.
set_source_files_properties(order/indexing.cpp order/scan.cpp order/sort_positions.cpp
                            order/sort_values.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

if(WIN32)
  # The C library then serves SLEEF's functions, and what needs OpenBLAS is declined.
  target_compile_definitions(tenon_cpu_tbb PRIVATE TENON_WITHOUT_SLEEF)
  target_sources(tenon_cpu_tbb PRIVATE openblas/absent.cpp)
else()
  find_library(SLEEF_LIBRARY sleef REQUIRED)
  target_link_libraries(tenon_cpu_tbb PRIVATE ${SLEEF_LIBRARY})
  add_subdirectory(openblas)
endif()

# Otherwise GCC vectorises no conversion to an integer that has a condition. Values do not change.
set_source_files_properties(map/kernels/vector_casts.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# The loops of these kernels take a cycle or two, and half as long again across a cache line.
set_source_files_properties(map/kernels/vector_complex.cpp map/kernels/vector_functions.cpp
                            PROPERTIES COMPILE_OPTIONS -falign-loops=64)
# For 64-bit ARM, GCC 12 never finishes removing this file's dead code.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(fft/kernels.cpp PROPERTIES COMPILE_OPTIONS -fno-dce)
endif()
