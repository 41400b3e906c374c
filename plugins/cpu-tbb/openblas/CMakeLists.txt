# OpenBLAS, linked statically into a library that cpu-tbb opens at first need. It lies outside the
# plugins folder, and exports one function, so it coexists with any other BLAS in the process.

find_library(TENON_OPENBLAS_ARCHIVE libopenblas.a PATH_SUFFIXES openblas-pthread)
find_path(TENON_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-pthread openblas)
if(NOT TENON_OPENBLAS_ARCHIVE OR NOT TENON_OPENBLAS_INCLUDE_DIR)
  message(FATAL_ERROR
    "cpu-tbb needs the static library and the headers of OpenBLAS, in its pthread flavour "
    "(Debian and Ubuntu: libopenblas-pthread-dev). Install them, name them with "
    "-DTENON_OPENBLAS_ARCHIVE and -DTENON_OPENBLAS_INCLUDE_DIR, or pass -DTENON_BUILD_CPU_TBB=OFF.")
endif()
find_package(Threads REQUIRED)

add_library(tenon_openblas MODULE blocking.cpp environment.cpp lapack.cpp redirection.cpp
                                  routines.cpp)
target_include_directories(tenon_openblas PRIVATE ..)
target_include_directories(tenon_openblas SYSTEM PRIVATE ${TENON_OPENBLAS_INCLUDE_DIR})
target_link_libraries(tenon_openblas PRIVATE tenon::sdk ${TENON_OPENBLAS_ARCHIVE} Threads::Threads)
target_link_options(tenon_openblas PRIVATE LINKER:--no-undefined LINKER:--exclude-libs=ALL
                    LINKER:--wrap=getenv LINKER:-z,noexecstack
                    LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/no_destructor.ld)
foreach(routine IN ITEMS sgemm dgemm cgemm zgemm sgemv dgemv cgemv zgemv
                         ssymv dsymv chemv zhemv ssyr2k dsyr2k cher2k zher2k ilaenv)
  target_link_options(tenon_openblas PRIVATE LINKER:--wrap=${routine}_)
endforeach()
set_target_properties(tenon_openblas PROPERTIES PREFIX "" OUTPUT_NAME cpu-tbb-openblas
                                                LIBRARY_OUTPUT_DIRECTORY ${TENON_PRIVATE_DIR})

add_dependencies(tenon_cpu_tbb tenon_openblas)
target_sources(tenon_cpu_tbb PRIVATE loader.cpp)
set_property(SOURCE loader.cpp TARGET_DIRECTORY tenon_cpu_tbb PROPERTY COMPILE_DEFINITIONS
             TENON_OPENBLAS_FILE="$<TARGET_FILE_NAME:tenon_openblas>")
target_link_libraries(tenon_cpu_tbb PRIVATE ${CMAKE_DL_LIBS})
