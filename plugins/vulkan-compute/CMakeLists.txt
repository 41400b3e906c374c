# Only Vulkan's headers are needed: the plugin opens the loader itself.
find_path(TENON_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
find_package(Threads REQUIRED)
find_package(SPIRV-Tools-opt CONFIG QUIET)
find_package(glslang CONFIG QUIET)
if(NOT TENON_VULKAN_INCLUDE_DIR OR NOT glslang_FOUND)
  message(NOTICE "vulkan-compute is not built: it needs Vulkan's headers and glslang "
                 "(Debian: libvulkan-dev glslang-dev glslang-tools spirv-tools)")
  return()
endif()

# glslang is large, and a process whose kernels are all cached never needs it. So it is a library
# of its own, outside the plugins folder, that the plugin opens at first need.
add_library(tenon_glslang MODULE compiler/compiler.cpp)
target_link_libraries(tenon_glslang PRIVATE tenon::sdk glslang::glslang glslang::SPIRV
                      glslang::glslang-default-resource-limits)
target_link_options(tenon_glslang PRIVATE LINKER:--no-undefined LINKER:--exclude-libs=ALL
                    LINKER:--gc-sections)
# glslang has no type information for UBSan to check against.
target_compile_options(tenon_glslang PRIVATE -O0 -fno-sanitize=vptr)
set_target_properties(tenon_glslang PROPERTIES PREFIX "" OUTPUT_NAME vulkan-compute-glslang
                                               LIBRARY_OUTPUT_DIRECTORY ${TENON_PRIVATE_DIR})

tenon_sources(sources driver pipeline)
tenon_add_plugin(tenon_vulkan vulkan-compute ${TENON_PLUGIN_DIR} plugin.cpp device.cpp exit.cpp
                 ${sources})
target_include_directories(tenon_vulkan PRIVATE .)
target_include_directories(tenon_vulkan SYSTEM PRIVATE ${TENON_VULKAN_INCLUDE_DIR})
target_compile_definitions(tenon_vulkan PRIVATE VK_NO_PROTOTYPES
  TENON_GLSLANG_FILE="$<TARGET_FILE_NAME:tenon_glslang>" TENON_GLSLANG_VERSION="${glslang_VERSION}")
target_compile_options(tenon_vulkan PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(tenon_vulkan PRIVATE tenon_gpu ${CMAKE_DL_LIBS})
tenon_unite(tenon_vulkan)
tenon_embed(tenon_vulkan tenon::vulkan shader_files kernels/*.glsl)
add_dependencies(tenon_vulkan tenon_glslang)
