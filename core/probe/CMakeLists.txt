# The helper that the loader starts. It stays apart from libtenon, so that it starts quickly.
add_executable(tenon_probe main.cpp ../platform/library.cpp ../platform/process.cpp
                           ../plugins/table.cpp)
set_target_properties(tenon_probe PROPERTIES OUTPUT_NAME tenon-probe
                                             RUNTIME_OUTPUT_DIRECTORY ${TENON_PRIVATE_DIR})
target_compile_definitions(tenon_probe PRIVATE BOOST_DLL_USE_STD_FS)
target_include_directories(tenon_probe PRIVATE ..)
target_link_libraries(tenon_probe PRIVATE tenon::sdk Boost::headers ${CMAKE_DL_LIBS})
