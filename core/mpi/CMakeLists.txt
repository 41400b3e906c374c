# libtenon_mpi: a library of its own, over libtenon's public API.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "No tenon::mpi: it needs MPI 3 or later (libopenmpi-dev)")
  return()
endif()
find_package(fmt CONFIG REQUIRED)

# MPI's C API, for the other folders of this build that call it themselves.
add_library(tenon_mpi_system INTERFACE)
target_link_libraries(tenon_mpi_system INTERFACE MPI::MPI_C)
target_compile_definitions(tenon_mpi_system INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

tenon_sources(sources .)
add_library(tenon_mpi SHARED ${sources} ../platform/posix/cores.cpp ../platform/posix/environment.cpp)
add_library(tenon::mpi ALIAS tenon_mpi)
target_include_directories(tenon_mpi PRIVATE ..)
target_link_libraries(tenon_mpi PUBLIC tenon::tenon PRIVATE $<BUILD_INTERFACE:tenon_mpi_system> fmt::fmt)
# MPI calls back into it as it ends.
target_link_options(tenon_mpi PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/core/exports.map)
set_target_properties(tenon_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
tenon_unite(tenon_mpi)
