# A test double of NVIDIA's driver and libraries, under their own file names. It is never installed.
find_package(Boost REQUIRED COMPONENTS context)

# The sanitizers cannot follow its fibres, and its entry points are those of NVIDIA's headers.
set(CMAKE_CXX_VISIBILITY_PRESET default)
add_compile_options(-O1 -fno-sanitize=all)
include_directories(. ${PROJECT_SOURCE_DIR}/sdk)
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS})
add_custom_target(cuda_double)

# `header` has the major version in `macro`, which is that of the file's name.
function(tenon_add_double stem header macro)
  set(version 1)
  if(header)
    file(STRINGS ${TENON_CUDA_INCLUDE_DIR}/${header} line REGEX "define ${macro} ")
    string(REGEX MATCH "[0-9][0-9]" version "${line}")
  endif()
  add_library(double_${stem} SHARED ${ARGN})
  set_target_properties(double_${stem} PROPERTIES OUTPUT_NAME ${stem} SOVERSION ${version}
                                                  LIBRARY_OUTPUT_DIRECTORY ${TENON_CUDA_DOUBLE_DIR})
  add_dependencies(cuda_double double_${stem})
endfunction()

tenon_sources(sources driver)
tenon_add_double(cuda "" "" ${sources} libraries/numbers.cpp)
target_link_libraries(double_cuda PRIVATE Boost::context tenon::sdk)
tenon_unite(double_cuda)

tenon_add_double(nvrtc cuda.h CUDA_VERSION nvrtc/nvrtc.cpp)
target_compile_definitions(double_nvrtc PRIVATE TENON_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
tenon_embed(double_nvrtc tenon::gpu double_files image.hpp nvrtc/*.cu)

tenon_add_double(cublas cublas_api.h CUBLAS_VER_MAJOR libraries/cublas.cpp)
tenon_add_double(cufft cufft.h CUFFT_VER_MAJOR libraries/cufft.cpp)
tenon_add_double(cusolver cusolver_common.h CUSOLVER_VER_MAJOR libraries/cusolver.cpp
                 libraries/cusolver_orthogonal.cpp libraries/lapack.cpp)
target_compile_options(double_cusolver PRIVATE -O0)
target_link_libraries(double_cusolver PRIVATE ${CMAKE_DL_LIBS})
tenon_unite(double_cusolver)
foreach(stem IN ITEMS nvrtc cublas cufft cusolver)
  target_link_libraries(double_${stem} PRIVATE double_cuda)
endforeach()
