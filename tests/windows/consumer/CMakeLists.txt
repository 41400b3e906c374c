# Somebody else's project.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)
find_package(tenon 1.0 REQUIRED)
link_libraries(tenon::tenon)
add_executable(in_c ../../install/consumer/main.c)
add_executable(in_cpp main.cpp)
