# Somebody else's project. It gets Tenon from the folder SOURCE, from the git URL REPOSITORY, or
# else from an install.
cmake_minimum_required(VERSION 3.25)
project(consumer VERSION 1.0 LANGUAGES C CXX)

if(SOURCE)
  add_subdirectory(${SOURCE} tenon EXCLUDE_FROM_ALL)
elseif(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(tenon GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(tenon)
else()
  find_package(tenon 1.0 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tenon::tenon)
add_executable(in_c main.c)
target_link_libraries(in_c PRIVATE tenon::tenon)
install(TARGETS consumer)
if(TARGET tenon::mpi)
  add_executable(with_mpi EXCLUDE_FROM_ALL with_mpi.cpp)
  target_link_libraries(with_mpi PRIVATE tenon::mpi)
endif()
