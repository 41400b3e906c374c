cmake_minimum_required(VERSION 3.25)
project(tenon VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A tensor runtime whose backends are plugins")

option(TENON_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TENON_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TENON_INSTALL "Add Tenon to what `cmake --install` installs" ${PROJECT_IS_TOP_LEVEL})
option(TENON_BUILD_CPU_TBB "Build the cpu-tbb plugin" ON)
option(TENON_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/targets.cmake)

add_library(tenon_sdk INTERFACE)
add_library(tenon::sdk ALIAS tenon_sdk)
target_include_directories(tenon_sdk INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sdk/include>)

add_subdirectory(core)
if(TENON_BUILD_CPU_TBB)
  add_subdirectory(plugins/cpu-tbb)
  # A program that links Tenon gets the fast backend too, even under EXCLUDE_FROM_ALL.
  if(NOT PROJECT_IS_TOP_LEVEL)
    add_dependencies(tenon tenon_cpu_tbb)
  endif()
endif()
add_subdirectory(tools)
include(cmake/install.cmake)
if(TENON_BUILD_EXAMPLES)
  add_subdirectory(sdk/examples)
endif()
if(TENON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
