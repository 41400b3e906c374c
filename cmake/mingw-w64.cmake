# A toolchain file for 64-bit Windows, with Debian's MinGW-w64. Libraries are found only under
# CMAKE_PREFIX_PATH, since this machine's own would not link.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-w64-mingw32)

# The other flavour, win32, has no std::thread.
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
