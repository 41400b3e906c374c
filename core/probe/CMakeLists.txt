# The helper that the loader starts. It stays apart from libtenon, so that it starts quickly.
add_executable(tenon_probe main.cpp ../platform/${TENON_SYSTEM}/library.cpp
                           ../platform/${TENON_SYSTEM}/process.cpp ../plugins/table.cpp)
set_target_properties(tenon_probe PROPERTIES OUTPUT_NAME tenon-probe
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TENON_PROBE_FOLDER})
if(WIN32)
  target_sources(tenon_probe PRIVATE ../platform/windows/child.cpp ../platform/windows/pe.cpp)
  # Its errors are its own, not imports.
  target_compile_definitions(tenon_probe PRIVATE TENON_BUILDING_LIBRARY)
endif()
target_compile_definitions(tenon_probe PRIVATE BOOST_DLL_USE_STD_FS)
target_include_directories(tenon_probe PRIVATE ..)
target_link_libraries(tenon_probe PRIVATE tenon::sdk Boost::headers ${CMAKE_DL_LIBS})
