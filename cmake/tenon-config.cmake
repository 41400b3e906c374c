# For find_package(tenon). It defines:
#   tenon::tenon      the host library, for a C++20 program
#   tenon::sdk        the headers alone, for a plugin
#   tenon::mpi        collectives over MPI, if it is installed; COMPONENTS mpi insists on it
#   tenon_PLUGIN_DIR  the folder in which this Tenon looks for plugins
include("${CMAKE_CURRENT_LIST_DIR}/tenon-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tenon-mpi-targets.cmake" OPTIONAL)
get_filename_component(tenon_PLUGIN_DIR "${CMAKE_CURRENT_LIST_DIR}/../../tenon/plugins" ABSOLUTE)

foreach(tenon_component IN LISTS tenon_FIND_COMPONENTS)
  if(TARGET tenon::${tenon_component})
    set(tenon_${tenon_component}_FOUND TRUE)
  elseif(tenon_FIND_REQUIRED_${tenon_component})
    set(tenon_FOUND FALSE)
    set(tenon_NOT_FOUND_MESSAGE "tenon::${tenon_component} was not built, or is not installed.")
  endif()
endforeach()
unset(tenon_component)
