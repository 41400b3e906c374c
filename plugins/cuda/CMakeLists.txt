# Only the toolkit's headers are needed: the plugin opens NVIDIA's libraries itself.
find_package(CUDAToolkit 13 QUIET)
find_path(TENON_CUDA_INCLUDE_DIR cusolverDn.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NOT CUDAToolkit_FOUND OR NOT TENON_CUDA_INCLUDE_DIR)
  message(NOTICE "cuda is not built: it needs the CUDA toolkit, 13 or later, with its libraries' "
                 "headers (set CUDAToolkit_ROOT if it is installed)")
  return()
endif()

tenon_sources(sources .)
tenon_add_plugin(tenon_cuda cuda ${TENON_PLUGIN_DIR} ${sources})
target_include_directories(tenon_cuda PRIVATE .)
target_include_directories(tenon_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(tenon_cuda PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(tenon_cuda PRIVATE tenon_gpu ${CMAKE_DL_LIBS})
tenon_unite(tenon_cuda)
tenon_embed(tenon_cuda tenon::cuda cuda_files kernels/*.cu)
