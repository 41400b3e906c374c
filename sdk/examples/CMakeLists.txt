foreach(source batches.cpp digits.cpp embed.c ensemble.cpp fallback.cpp mixed.cpp pipeline.cpp tour.cpp)
  cmake_path(GET source STEM example)
  add_executable(example_${example} ${source})
  target_link_libraries(example_${example} PRIVATE tenon::tenon)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

add_subdirectory(plugins)
