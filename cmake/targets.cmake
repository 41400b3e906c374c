# What every target shares. The build tree mirrors an install: bin/, lib/, lib/tenon/plugins/.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(TENON_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/tenon)
set(TENON_PLUGIN_DIR ${TENON_PRIVATE_DIR}/plugins)

# Contraction would make a result depend on what the compiler happened to see together.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${TENON_WERROR}>:-Werror>)

include(${CMAKE_CURRENT_LIST_DIR}/highway.cmake)
if(WIN32)
  include(${CMAKE_CURRENT_LIST_DIR}/windows.cmake)
else()
  set(TENON_SYSTEM posix)
  set(TENON_OTHER_SYSTEM windows)
  set(TENON_PROBE_FOLDER lib/tenon)
endif()

# Sets `variable` to the C and C++ files under the given folders, but for another system's.
function(tenon_sources variable)
  set(patterns)
  foreach(folder IN LISTS ARGN)
    list(APPEND patterns ${folder}/*.c ${folder}/*.cpp)
  endforeach()
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  list(FILTER found EXCLUDE REGEX "/${TENON_OTHER_SYSTEM}/")
  list(TRANSFORM found PREPEND ${PROJECT_SOURCE_DIR}/)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Parses the usual standard headers, and any others given, once for the whole target. They take most
# of the time of a short file.
function(tenon_precompile target)
  foreach(header IN ITEMS algorithm array atomic cmath complex filesystem functional map memory mutex
                          optional span string variant vector ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# Compiles the target's files of each folder as one, so names must differ even between their unnamed
# namespaces. CMake leaves out a file that has options of its own.
function(tenon_unite target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TENON_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  # GCC takes the files for headers.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

# A plugin `file_name` in `folder`, which sees the SDK alone and exports its entry point alone.
function(tenon_add_plugin target file_name folder)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE tenon::sdk)
  if(NOT WIN32)
    target_link_options(${target} PRIVATE LINKER:--no-undefined
                        LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/plugin.map)
  endif()
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file_name}
                                             LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()
