#!/usr/bin/env bash
# Builds Tenon inside another project, by add_subdirectory and by FetchContent from a git URL.
source "$(dirname "$0")/outside.sh"

# A repository of the files as they are now, committed or not.
mkdir tenon
tar -C "$source_folder" --exclude='./build*' --exclude=./.git -c . | tar -C tenon -x
git -C tenon init --quiet --initial-branch=main
git -C tenon add --all
git -C tenon -c user.name=test -c user.email=test@example.com commit --quiet --message=Snapshot

# Usage: check_build FOLDER CMAKE_OPTION
check_build() {
  cmake -S consumer -B "$1" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$2"
  cmake --build "$1" --target consumer in_c --parallel "$(nproc)"
  expect "$1: the program works, and is built where its own project puts it" \
    "$("$1/consumer" 2>&1)" "$right_answer"
  expect "$1: so does the one in C" "$("$1/in_c" 2>&1)" "$right_answer_in_c"

  local flags
  flags=$(grep '"command".*consumer\.dir' "$1/compile_commands.json")
  expect "$1: none of Tenon's options reach the program" \
    "$(grep -oE -- ' -(W|f|std=c\+\+|DTENON)[^ ]*' <<<"${flags/"${CXXFLAGS:-}"/}")" ""
  expect "$1: the project's build type is left alone" \
    "$(grep ^CMAKE_BUILD_TYPE: "$1/CMakeCache.txt")" "*=${CMAKE_BUILD_TYPE:-}"
  cmake --install "$1" --prefix "$1-prefix"
  expect "$1: the project installs only its own files" "$(find "$1-prefix" -type f)" \
    "$1-prefix/bin/consumer"
}

check_build added "-DSOURCE=$scratch/tenon"
check_build fetched "-DREPOSITORY=file://$scratch/tenon"
