# For find_package(tenon). It defines:
#   tenon::tenon      the host library, for a C++20 program
#   tenon::sdk        the headers alone, for a plugin
#   tenon_PLUGIN_DIR  the folder in which this Tenon looks for plugins
include("${CMAKE_CURRENT_LIST_DIR}/tenon-targets.cmake")
get_filename_component(tenon_PLUGIN_DIR "${CMAKE_CURRENT_LIST_DIR}/../../tenon/plugins" ABSOLUTE)
