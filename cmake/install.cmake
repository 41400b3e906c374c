# The install, and the rest of its mirror in the build tree. The layout is fixed, since the library
# and the command find their files relative to themselves.
include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/tenon)
set(binaries tenon tenon_command tenon_probe)
if(TENON_BUILD_CPU_TBB)
  list(APPEND binaries tenon_cpu_tbb)
endif()
if(TARGET tenon_openblas)
  list(APPEND binaries tenon_openblas)
endif()
if(TARGET tenon_vulkan)
  list(APPEND binaries tenon_vulkan tenon_glslang)
endif()

# Otherwise CMake pads the build tree's search paths with empty entries, which the dynamic loader
# reads as the working directory.
set_target_properties(${binaries} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                             INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(tenon_command PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

# Copies `source` to a folder of the build tree, and to the same folder of the install.
function(tenon_ship source folder)
  cmake_path(GET source FILENAME name)
  configure_file(${source} ${PROJECT_BINARY_DIR}/${folder}/${name} COPYONLY)
  if(TENON_INSTALL)
    install(FILES ${source} DESTINATION ${folder})
  endif()
endfunction()

set(generated ${PROJECT_BINARY_DIR}/cmake)
configure_file(cmake/tenon.pc.in ${generated}/tenon.pc @ONLY)
write_basic_package_version_file(${generated}/tenon-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)

tenon_ship(${generated}/tenon.pc lib/pkgconfig)
tenon_ship(${generated}/tenon-config-version.cmake ${package_folder})
tenon_ship(cmake/tenon-config.cmake ${package_folder})
tenon_ship(config/global.yaml lib/tenon)
tenon_ship(config/global.schema.json share/tenon)
foreach(file IN ITEMS sunspots.npy SOURCES.md)
  tenon_ship(sdk/examples/data/${file} share/tenon)
endforeach()
foreach(file IN ITEMS plugin.c CMakeLists.txt README.md)
  tenon_ship(sdk/template/${file} share/tenon/template)
endforeach()
if(WIN32)
  tenon_runtime_libraries(files)
  foreach(file IN LISTS files)
    tenon_ship(${file} bin)
  endforeach()
endif()

file(MAKE_DIRECTORY ${TENON_PLUGIN_DIR} ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/sdk/include/tenon ${PROJECT_BINARY_DIR}/include/tenon SYMBOLIC)
set_target_properties(tenon_sdk PROPERTIES EXPORT_NAME sdk)
export(TARGETS tenon tenon_sdk NAMESPACE tenon::
       FILE ${PROJECT_BINARY_DIR}/${package_folder}/tenon-targets.cmake)

if(NOT TENON_INSTALL)
  return()
endif()

install(TARGETS tenon tenon_sdk EXPORT tenon-targets
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib
        INCLUDES DESTINATION include)
install(EXPORT tenon-targets NAMESPACE tenon:: DESTINATION ${package_folder})
install(DIRECTORY sdk/include/tenon DESTINATION include)
install(TARGETS tenon_command DESTINATION bin)
install(TARGETS tenon_probe DESTINATION ${TENON_PROBE_FOLDER})
install(DIRECTORY DESTINATION lib/tenon/plugins)
if(TENON_BUILD_CPU_TBB)
  install(TARGETS tenon_cpu_tbb DESTINATION lib/tenon/plugins)
endif()
if(TARGET tenon_openblas)
  install(TARGETS tenon_openblas DESTINATION lib/tenon)
endif()
if(TARGET tenon_vulkan)
  install(TARGETS tenon_vulkan DESTINATION lib/tenon/plugins)
  install(TARGETS tenon_glslang DESTINATION lib/tenon)
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  else()
    set(CPACK_GENERATOR DEB TGZ)
  endif()
  set(CPACK_PACKAGE_CONTACT "The Tenon developers")
  set(CPACK_PACKAGE_DESCRIPTION "The host library, its headers, the tenon command and the backends.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
