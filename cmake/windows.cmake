# What every target of a Windows build shares. The compiler is MinGW-w64's GCC.
if(NOT MINGW)
  message(FATAL_ERROR "On Windows, Tenon builds with MinGW-w64 alone. See docs/windows.md.")
endif()

set(TENON_SYSTEM windows)
set(TENON_OTHER_SYSTEM posix)
set(TENON_PROBE_FOLDER bin)
add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX)
# Otherwise the C++ library never frees what a std::recursive_mutex allocates at its first use.
add_compile_definitions(_GTHREAD_USE_RECURSIVE_MUTEX_INIT_FUNC)
# GCC aligns the stack to 16 bytes here, and yet moves AVX registers to it as if it were aligned for
# them (GCC bug 54412).
add_compile_options(-Wa,-muse-unaligned-vector-move)

# Every binary gets the repairs to MinGW's run-time libraries, which the linker reads first.
set(repairs ${PROJECT_SOURCE_DIR}/core/platform/windows/mingw)
add_custom_command(OUTPUT libreal_math.a DEPENDS ${repairs}/real.def VERBATIM
                   COMMAND ${CMAKE_DLLTOOL} -d ${repairs}/real.def -l libreal_math.a)
add_library(tenon_mingw STATIC ${repairs}/complex.cpp ${repairs}/thread_local.cpp
                               ${repairs}/utf8_paths.cpp libreal_math.a)
# Otherwise GCC turns a sine and a cosine into a call of cexp, even inside cexp.
target_compile_options(tenon_mingw PRIVATE -fno-builtin-sin -fno-builtin-cos)
target_link_libraries(tenon_mingw PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/libreal_math.a)
target_link_options(tenon_mingw INTERFACE LINKER:--wrap=__emutls_get_address
                                          LINKER:--wrap=__cxa_thread_atexit)
link_libraries(tenon_mingw)

# Sets `variable` to the libraries that Windows lacks, and that go beside the programs.
function(tenon_runtime_libraries variable)
  set(files)
  foreach(name IN ITEMS libstdc++-6.dll libgcc_s_seh-1.dll libwinpthread-1.dll)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
                    OUTPUT_VARIABLE file OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT IS_ABSOLUTE "${file}")
      message(FATAL_ERROR "${CMAKE_CXX_COMPILER} does not know where its ${name} is")
    endif()
    list(APPEND files ${file})
  endforeach()
  if(TENON_BUILD_CPU_TBB)
    find_package(TBB CONFIG REQUIRED)
    get_target_property(file TBB::tbb LOCATION)
    list(APPEND files ${file})
  endif()
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
