# The programs that tools/test-windows runs under Wine.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_compile_options(-O0)

add_executable(numpy_driver ../numpy/driver.cpp binary_streams.cpp)
target_link_libraries(numpy_driver PRIVATE tenon_expression)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/numpy_driver
     CONTENT "#!/bin/sh\nWINEPATH='${PROJECT_BINARY_DIR}/bin' exec wine \"$0.exe\" \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

add_executable(thread_variables thread_variables.cpp)
tenon_add_plugin(faulty faulty ${PROJECT_BINARY_DIR}/tests ../tools/check/faulty.cpp
                 ../tools/check/faulty_memory.cpp)
target_compile_definitions(faulty PRIVATE OWN_MEMORY=false)
