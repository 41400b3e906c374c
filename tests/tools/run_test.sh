#!/usr/bin/env bash
# Usage: run_test.sh SOURCE_FOLDER
# Tries tools/run on a tiny project with the same targets, against stand-ins for apt and sudo.
source "$(dirname "$0")/checks.sh"
source "$1/tools/setup.sh"
if ! is_debian || ! is_present ninja; then
  echo "Skipped: this tests what tools/run does on Debian 12 and 13, with Ninja"
  exit 77
fi

project="$scratch/a project"
mkdir -p "$project/tools" "$scratch/mocks" "$scratch/elsewhere"
cp "$1"/tools/{run,setup.sh} "$project/tools"
cp "$1/CMakePresets.json" "$project"
cat >"$project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.25)
project(tiny NONE)
add_custom_command(OUTPUT bin/tenon DEPENDS tenon
                   COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/tenon bin/tenon VERBATIM)
add_custom_target(tenon_command DEPENDS bin/tenon)
add_custom_target(tenon_backends)
add_custom_target(tenon_probe)
add_custom_target(unwanted ALL COMMAND false)
END

script() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$1"
  chmod +x "$1"
}
script "$project/tenon" 'echo "$PWD|$#|$*|$(cat)"; exit "${STATUS:-0}"'
script "$scratch/mocks/sudo" 'exec "$@"'
script "$scratch/mocks/apt-get" 'echo "$*" >>"$APT_LOG"; echo noise; exit "${APT_STATUS:-0}"'
script "$scratch/mocks/dpkg-query" \
  'for name; do [[ $name == ${ABSENT:-none} ]] || echo "[$name installed]"; done'
export PATH=$scratch/mocks:$PATH APT_LOG=$scratch/apt.log
cd "$scratch/elsewhere"

# Prints the standard output, then the status. The standard error goes to the file `said`.
run() {
  local status=0
  "$project/tools/run" "$@" 2>said <<<input || status=$?
  echo "status $status"
}

expect "arguments, input and the working directory reach the command" \
  "$(ABSENT=libtbb-dev run eval 'a b')" "$PWD|2|eval a b|input"$'\n'"status 0"
expect "it says what it installs" "$(<said)" "*installing*: libtbb-dev*"
expect "it installs only what is missing" "$(<"$APT_LOG")" "*--no-install-recommends libtbb-dev"

expect "without arguments it runs the demonstration" "$(ABSENT=catch2 run)" "*|1|demo|*"
expect "it is silent when there is nothing to do" "$(<said)" ""
expect "the command's status is passed on" "$(STATUS=2 run x)" "*status 2"
expect "a failed installation stops it" "$(ABSENT=cmake APT_STATUS=100 run x)" "status 1"

mv "$project" "$scratch/moved"
project=$scratch/moved
expect "a checkout that has moved builds again" "$(run x)" "*|1|x|*status 0"

rm "$project/tenon"
expect "a failed build does not run the old command" "$(run x)" "status 1"
