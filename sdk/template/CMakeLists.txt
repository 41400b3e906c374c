cmake_minimum_required(VERSION 3.21)
project(@NAME@ LANGUAGES C)

# The hint is the Tenon that wrote this project. CMAKE_PREFIX_PATH overrules it.
find_package(tenon CONFIG REQUIRED HINTS @PREFIX@)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# tenon::sdk is headers alone: a plugin links nothing of Tenon.
add_library(plugin MODULE @NAME@.c)
target_link_libraries(plugin PRIVATE tenon::sdk m)
set_target_properties(plugin PROPERTIES PREFIX "" OUTPUT_NAME "@NAME@" C_VISIBILITY_PRESET hidden)

install(TARGETS plugin DESTINATION "${tenon_PLUGIN_DIR}")
