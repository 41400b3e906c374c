# The kernel library, linked as C++ and run on the CPU as several kinds of device would run it.
add_executable(write_gpu_library emulation/write_library.cpp)
target_link_libraries(write_gpu_library PRIVATE tenon_gpu)
target_compile_options(write_gpu_library PRIVATE -O0)
set_target_properties(write_gpu_library PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(library ${CMAKE_CURRENT_BINARY_DIR}/library.cpp)
add_custom_command(OUTPUT ${library} COMMAND write_gpu_library ${library} DEPENDS write_gpu_library)
add_library(emulated_gpu_library STATIC ${library})
target_link_libraries(emulated_gpu_library PRIVATE tenon::sdk)
target_include_directories(emulated_gpu_library PUBLIC ..)
target_compile_options(emulated_gpu_library PRIVATE -Og -Wno-unused-parameter)

tenon_add_test(gpu_library accuracy)
target_link_libraries(gpu_library_test PRIVATE emulated_gpu_library)
