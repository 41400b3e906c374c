find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(Threads REQUIRED)
set(ZLIB_USE_STATIC_LIBS ${WIN32})  # One library less to put beside the programs.
find_package(ZLIB REQUIRED)
find_path(TENON_RANDOM123_DIR Random123/philox.h REQUIRED)

tenon_sources(sources autograd c_api config fusion io nn ops platform plugins reference routing
              runtime tensor)
list(FILTER sources EXCLUDE REGEX "/platform/windows/mingw/")  # See cmake/windows.cmake.
add_library(tenon SHARED ${sources})
add_library(tenon::tenon ALIAS tenon)
set_target_properties(tenon PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(tenon PUBLIC cxx_std_20)
# Eigen then refuses to compile those of its parts that are under the LGPL.
target_compile_definitions(tenon PRIVATE EIGEN_MPL2_ONLY)
target_compile_definitions(tenon PRIVATE TENON_BUILDING_LIBRARY BOOST_DLL_USE_STD_FS)
if(WIN32)
  # What cmake/windows.cmake links to every target is not for the library's users.
  set_target_properties(tenon PROPERTIES INTERFACE_LINK_LIBRARIES "")
  set_target_properties(tenon PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
else()
  # Calls between the library's own exported functions need not go through the symbol table.
  target_compile_options(tenon PRIVATE -fno-semantic-interposition)
  target_link_options(tenon PRIVATE LINKER:-Bsymbolic-functions
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
target_include_directories(tenon PRIVATE .)
target_include_directories(tenon SYSTEM PRIVATE ${TENON_RANDOM123_DIR})
target_link_libraries(tenon
  PUBLIC tenon::sdk
  PRIVATE Boost::headers Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json yaml-cpp
          Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS})

tenon_precompile(tenon fmt/core.h)
tenon_unite(tenon)
# `tenon check` links some of these objects alone.
list(FILTER sources INCLUDE REGEX "/core/(platform/|plugins/(capabilities|table))")
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The default runtime, plugins' threads and DLPack's deleters all outlive a dlclose.
if(LINUX)
  target_link_options(tenon PRIVATE LINKER:-z,nodelete)
endif()

add_subdirectory(probe)
add_dependencies(tenon tenon_probe)
