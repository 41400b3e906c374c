# The package `tenon`, in build/python. Its folder holds an install's bin/ and lib/, as in a wheel.
if(SKBUILD)
  set(TENON_PYTHON ${Python_EXECUTABLE})
endif()
# A sanitizer cannot be loaded into a Python that has started without it.
if(NOT TENON_PYTHON OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()
execute_process(COMMAND ${TENON_PYTHON} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
set(Python_EXECUTABLE ${TENON_PYTHON})
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT (Python_FOUND AND nanobind_ROOT))
  message(STATUS "No Python package: ${TENON_PYTHON} lacks nanobind or Python's headers")
  if(SKBUILD)
    message(FATAL_ERROR "A wheel needs Python's headers: install python3-dev")
  endif()
  return()
endif()
# Tenon's warnings are not for nanobind's own sources.
get_directory_property(options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
find_package(nanobind CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/tenon)
tenon_sources(sources native)
nanobind_add_module(tenon_native NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN tenon ${sources})
target_compile_options(tenon_native PRIVATE ${options})
target_include_directories(tenon_native PRIVATE .)
target_link_libraries(tenon_native PRIVATE tenon_functions Boost::headers)
tenon_unite(tenon_native)
set_target_properties(tenon_native PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                                              BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/lib")

# A module of its own, so that `import tenon` needs no MPI.
if(TARGET tenon_mpi)
  nanobind_add_module(tenon_native_mpi NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN tenon mpi/module.cpp)
  target_compile_options(tenon_native_mpi PRIVATE ${options})
  target_include_directories(tenon_native_mpi PRIVATE .)
  target_link_libraries(tenon_native_mpi PRIVATE tenon::mpi tenon_mpi_system)
  set_target_properties(tenon_native_mpi PROPERTIES OUTPUT_NAME _mpi LIBRARY_OUTPUT_DIRECTORY ${package}
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/lib" INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# Links, so that an edit shows without a build.
file(GLOB_RECURSE stale ${package}/*.py)
file(REMOVE ${stale} ${package}/lib ${package}/bin)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     tenon/*.py tenon/*.pyi tenon/*.typed _tenon_entry/*.py _tenon_entry/*.typed)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/python/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)

# The entry point that an install would announce, so that QPhase finds the build tree too.
file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml entry_point REGEX "^\"backend\\.tenon\"")
string(REPLACE "\"" "" entry_point "${entry_point}")
set(metadata ${PROJECT_BINARY_DIR}/python/tenon_build_tree.dist-info)
file(WRITE ${metadata}/entry_points.txt "[qphase]\n${entry_point}\n")
file(WRITE ${metadata}/METADATA "Name: tenon-build-tree\nVersion: ${PROJECT_VERSION}\n")

set(stubs _functions.pyi linalg.pyi fft.pyi _added_methods.pyi)
list(TRANSFORM stubs PREPEND ${package}/)
set(nn_stub ${package}/nn/_functions.pyi)
add_custom_command(OUTPUT ${stubs} ${nn_stub} DEPENDS tenon_native write_stubs.py ${files}
                   COMMAND ${TENON_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package})

add_custom_target(tenon_python ALL DEPENDS ${stubs})
foreach(part IN ITEMS tenon_cpu_tbb tenon_native_mpi)
  if(TARGET ${part})
    add_dependencies(tenon_python ${part})
  endif()
endforeach()

if(SKBUILD)
  if(NOT SKBUILD_PROJECT_VERSION STREQUAL PROJECT_VERSION)
    message(FATAL_ERROR "pyproject.toml and version.h give different versions")
  endif()
  # A wheel has no links, and would hold a copy of the library for each.
  set_property(TARGET tenon PROPERTY VERSION)
  install(TARGETS tenon_native DESTINATION .)
  if(TARGET tenon_mpi)
    set_property(TARGET tenon_mpi PROPERTY VERSION)
    install(TARGETS tenon_native_mpi DESTINATION .)
  endif()
  install(FILES ${stubs} DESTINATION .)
  install(FILES ${nn_stub} DESTINATION nn)
endif()
