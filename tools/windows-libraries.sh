# Makes a prefix with the libraries that the Windows build needs: the versions that Debian 12 has
# for Linux, cross-compiled from its source packages. Source it after setup.sh.
# shellcheck shell=bash
# shellcheck disable=SC2154

# Usage: cross_compile PREFIX SOURCE_FOLDER [-DNAME=VALUE...]
cross_compile() {
  say "cross-compiling ${2%/}"
  # The assembler's option is explained in cmake/windows.cmake.
  {
    cmake -S "$2" -B "$2/cross" -G Ninja --toolchain "$root/cmake/mingw-w64.cmake" \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$1" -DBUILD_TESTING=OFF \
      -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG -Wa,-muse-unaligned-vector-move" "${@:3}" &&
      cmake --build "$2/cross" --parallel "$(nproc)" && cmake --install "$2/cross"
  } </dev/null >"${2%/}.log" 2>&1 || die "the build failed: see $PWD/${2%/}.log"
}

# Usage: link_headers PREFIX. These libraries are headers alone, the same for every system. Naming
# /usr/include itself would bring in Linux's C library.
link_headers() {
  mkdir -p "$1"/{include,share/cmake,share/eigen3,lib/x86_64-w64-mingw32/cmake}
  ln -s /usr/include/{boost,CLI,eigen3,nlohmann,Random123} "$1/include"
  cp -r /usr/share/cmake/{CLI11,nlohmann_json} "$1/share/cmake"
  cp -r /usr/share/eigen3/cmake "$1/share/eigen3"
  # Boost's files look for the headers three folders above their own.
  cp -r /usr/lib/*/cmake/{Boost,boost_headers}* "$1/lib/x86_64-w64-mingw32/cmake"
}

# Usage: make_windows_libraries PREFIX. Does nothing if this version of the script made it.
make_windows_libraries() (
  prefix=$1 recipe=$root/tools/windows-libraries.sh
  ! cmp -s "$recipe" "$prefix/recipe" || exit 0
  rm -rf "$prefix"
  mkdir -p "$prefix/src"
  cd "$prefix/src" || exit
  ! is_present ccache || export CMAKE_CXX_COMPILER_LAUNCHER=ccache
  fetch_with_apt deb-src source fmtlib highway onetbb yaml-cpp

  cross_compile "$prefix" fmtlib-*/ -DFMT_TEST=OFF -DFMT_DOC=OFF
  cross_compile "$prefix" yaml-cpp-*/ -DYAML_CPP_BUILD_TOOLS=OFF -DYAML_CPP_BUILD_CONTRIB=OFF
  cross_compile "$prefix" onetbb-*/ -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF \
    -DTBB_ENABLE_IPO=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON
  # Each of vqsort's orders and key types takes long to compile, and cpu-tbb calls two.
  find highway-*/hwy/contrib/sort -name 'vqsort_*.cc' ! -name 'vqsort_i[36][24]a.cc' -delete
  cross_compile "$prefix" highway-*/ -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF
  link_headers "$prefix"
  # Debian has zlib built for Windows already.
  ln -s /usr/x86_64-w64-mingw32/include/{zconf,zlib}.h "$prefix/include"
  ln -s /usr/x86_64-w64-mingw32/lib/libz.a "$prefix/lib"
  cp "$recipe" "$prefix/recipe"
)
