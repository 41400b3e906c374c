# What the GPU plugins share: kernels, the code that plans their launches, and caches.
find_package(fmt CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Builds text files into `target`, which gets `std::span<const gpu::EmbeddedFile> function()`.
function(tenon_embed target namespace function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DNAMESPACE=${namespace} -DFUNCTION=${function}
            "-DFILES=${files}" -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()

tenon_sources(sources .)
add_library(tenon_gpu STATIC ${sources})
target_include_directories(tenon_gpu PUBLIC ..)
target_link_libraries(tenon_gpu PUBLIC tenon::sdk fmt::fmt Threads::Threads)
# The time goes to the device, and further optimisation would only lengthen the build.
target_compile_options(tenon_gpu PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
tenon_unite(tenon_gpu)
tenon_embed(tenon_gpu tenon::gpu kernel_files kernels/*.glsl)
tenon_embed(tenon_gpu tenon::gpu library_files kernels/library/*.glsl)
