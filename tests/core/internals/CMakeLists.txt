# For what the library does not export: this program is linked from the library's own objects.
find_package(fmt CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

tenon_add_test(internals .)
target_sources(internals_test PRIVATE $<TARGET_OBJECTS:tenon>)
target_include_directories(internals_test PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(internals_test PRIVATE fmt::fmt yaml-cpp ZLIB::ZLIB ${CMAKE_DL_LIBS})
