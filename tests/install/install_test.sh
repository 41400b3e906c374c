#!/usr/bin/env bash
# Installs, moves the prefix, and builds a program and a plugin against it.
source "$(dirname "$0")/outside.sh"

cmake --install "$build_folder" --prefix "$scratch/first"
prefix=$scratch/moved
mv first "$prefix"

expect "the library's own files are installed" "$(cd "$prefix/lib/tenon" && echo * plugins/*)" \
  "cpu-tbb-openblas.so global.yaml plugins tenon-probe *plugins/cpu-tbb.so*"
for file in vulkan-compute-glslang.so plugins/{vulkan-compute,cuda}.so; do
  [[ ! -f $build_folder/lib/tenon/$file ]] || expect "so is $file" "$(ls "$prefix/lib/tenon/$file")" "*$file"
done
cmp "$source_folder/config/global.schema.json" "$prefix/share/tenon/global.schema.json"
expect "no installed text names the checkout, the build or the first prefix" \
  "$(grep -rIlF -e "$source_folder/sdk" -e "$build_folder/lib" -e "$scratch/first" "$prefix")" ""
check_prefix "$prefix"

expect "no other file needs MPI" \
  "$(grep -rlE 'lib(tenon_)?mpi[a-z]*\.so' "$prefix"/{bin,lib} | grep -vE '/(lib)?tenon.mpi')" ""
[[ ! -f $build_folder/lib/libtenon_mpi.so ]] || check_mpi

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
read -ra compile <<<"${CXXFLAGS:-} -std=c++20 $(pkg-config --cflags tenon)"
read -ra link <<<"$(pkg-config --libs tenon) -Wl,-rpath,$(pkg-config --variable=libdir tenon)"
"$CXX" "${compile[@]}" consumer/main.cpp "${link[@]}" -o by-pkg-config
expect "a program built with pkg-config works" "$(./by-pkg-config 2>&1)" "$right_answer"
read -ra compile_c <<<"${CFLAGS:-} -std=c99 -pedantic-errors $(pkg-config --cflags tenon)"
"$CC" "${compile_c[@]}" consumer/main.c "${link[@]}" -o in-c
expect "so does one in C" "$(./in-c 2>&1)" "$right_answer_in_c"

# What the public headers read, beyond what the whole standard library and the system's loader do.
headers_read() {
  "$CXX" "${compile[@]}" -x c++ -M - | tr -s ' \\' '\n' | grep ^/ | xargs realpath | sort -u
}
printf '#include <%s>\n' bits/stdc++.h dlfcn.h | headers_read >standard
(cd "$prefix/include" && find tenon -type f -printf '#include <%p>\n') | headers_read >public
expect "tenon.hpp is among the public headers" "$(<public)" "*$prefix/include/tenon/tenon.hpp*"
expect "they pull in no third-party header" \
  "$(comm -13 standard public | grep -vF "$prefix/include/tenon/")" ""

"$prefix/bin/tenon" new-plugin mine
cmake -S mine -B mine/build
cmake --build mine/build
cmake --install mine/build
expect "a new plugin installs itself where pkg-config says, and serves its op" \
  "$(ls "$(pkg-config --variable=plugindir tenon)"; "$prefix/bin/tenon" eval 'abs(-ones(2))' --explain 2>&1)" \
  "*mine.so*abs*mine (cpu)*"
