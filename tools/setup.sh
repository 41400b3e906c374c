# What the shell scripts here share: installing, configuring and building.
# Everything here writes to standard error, and leaves standard input to the caller.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build
venv=$build/venv

# Each is a Debian package, then the command or the file by which other systems are searched for it.
build_packages=(
  g++=c++
  cmake=cmake
  ninja-build=ninja
  libboost-dev=include/boost/dll.hpp
  libyaml-cpp-dev=include/yaml-cpp/yaml.h
  nlohmann-json3-dev=include/nlohmann/json.hpp
  zlib1g-dev=include/zlib.h
  libtbb-dev=include/oneapi/tbb.h
  libcli11-dev=include/CLI/CLI.hpp
  libfmt-dev=include/fmt/core.h
  libeigen3-dev=include/eigen3/Eigen/Core
  librandom123-dev=include/Random123/philox.h
  libhwy-dev=include/hwy/highway.h
  libsleef-dev='include/**/sleef.h'
  libopenblas-pthread-dev='include/**/openblas_config.h'
  libvulkan-dev=include/vulkan/vulkan_core.h
  glslang-dev=include/glslang/Public/ShaderLang.h
  glslang-tools=glslangValidator
  spirv-tools=spirv-val
)
test_packages=(
  catch2='include/catch2/catch*.hpp'
  clang-format-19=clang-format-19
  clang-tidy-19=clang-tidy-19
  mesa-vulkan-drivers='share/vulkan/icd.d/lvp_icd*.json'
  vulkan-validationlayers='share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json'
  libboost-context-dev=include/boost/context/detail/fcontext.hpp
  libopenmpi-dev=mpicc
  openmpi-bin=mpirun
  pkgconf=pkg-config
  python3-dev='include/python3*/Python.h'
  python3-venv=python3
)
full_test_packages=(
  dpkg-dev=dpkg-shlibdeps
  file=file
  git=git
)

say() {
  printf 'tools/%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
  say "$@"
  exit 1
}

# Usage: is_debian [VERSIONS]. They are a regular expression; by default, those that are supported.
is_debian() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsxE "VERSION_ID=\"(${1:-12|13})\"" /etc/os-release
}

# Whether a command is on the path, or a file is under one of the usual prefixes.
is_present() (
  [[ $1 == */* ]] || { command -v "$1" >/dev/null; exit; }
  shopt -s globstar
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    compgen -G "$prefix/$1" >/dev/null && exit
  done
  exit 1
)

list_missing_packages() {
  local entry missing=()
  for entry in "$@"; do
    is_present "${entry#*=}" || missing+=("${entry%%=*} (${entry#*=})")
  done
  ((${#missing[@]})) || return 0
  say "packages are installed for you on Debian 12 and 13. Install this system's equivalents of:"
  printf '  %s\n' "${missing[@]}" >&2
  die "name other prefixes in CMAKE_PREFIX_PATH."
}

install_packages() {
  is_debian || { list_missing_packages "$@"; return; }
  local installed name missing=() as_root=()
  installed=$(dpkg-query -W -f '[${Package} ${db:Status-Status}]' "${@%%=*}" 2>/dev/null) || true
  for name in "${@%%=*}"; do
    [[ $installed == *"[$name installed]"* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    is_present sudo || die "there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing${as_root:+ through sudo}: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update </dev/null >/dev/null || say "apt-get update failed; trying the lists at hand"
  "${apt[@]}" install --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
    die "could not install: ${missing[*]}"
}

# Usage: [architecture=NAME] fetch_with_apt deb|deb-src APT_ARGUMENT...
# Runs apt-get on the system's Debian archives, as if nothing were installed. Its lists and downloads
# go to ./apt, so the system's stay as they are.
fetch_with_apt() {
  local architecture=${architecture:-$(dpkg --print-architecture)}
  mkdir -p apt/{parts,lists/partial,cache/archives/partial}
  : >apt/status
  apt-get indextargets --format "$1 \$(REPO_URI) \$(RELEASE) main" 'Origin: Debian' |
    sort -u >apt/sources.list
  [[ -s apt/sources.list ]] || die "apt knows no Debian archive. Run: apt-get update"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list"
    -o "Dir::Etc::SourceParts=$PWD/apt/parts" -o "Dir::State::Lists=$PWD/apt/lists"
    -o "Dir::State::status=$PWD/apt/status" -o "Dir::Cache=$PWD/apt/cache" -o Debug::NoLocking=true
    -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
  { "${apt[@]}" update && "${apt[@]}" "${@:2}"; } </dev/null >apt/log 2>&1 ||
    die "apt-get ${*:2} failed: $(<apt/log)"
}

install_python_packages() {
  local wanted=$root/tests/requirements.txt python=python3
  if cmp -s "$wanted" "$venv/requirements.txt" && "$venv/bin/python" -c '' 2>/dev/null; then
    return
  fi
  ! is_debian || python=/usr/bin/python3
  say "installing into $venv: $(sed 's/#.*//' "$wanted" | xargs)"
  "$python" -m venv --clear "$venv" </dev/null >&2
  "$venv/bin/python" -m pip install -q -r "$wanted" </dev/null >&2 ||
    die "could not install $wanted"
  cp "$wanted" "$venv/requirements.txt"
  # CMake looks for nanobind in there.
  [[ ! -f $build/CMakeCache.txt ]] || touch "$build/CMakeCache.txt"
}

# Usage: add_python_packages FILE NAME. They go into the environment that holds the others already.
add_python_packages() {
  local wanted=$1 installed=$venv/requirements-$2.txt
  ! cmp -s "$wanted" "$installed" || return 0
  say "installing into $venv: $(sed 's/#.*//' "$wanted" | xargs)"
  "$venv/bin/python" -m pip install -q -r "$wanted" </dev/null >&2 ||
    die "could not install $wanted"
  cp "$wanted" "$installed"
}

# Usage: has_setting FOLDER NAME=VALUE
has_setting() {
  [[ $(sed -n "s/^${2%%=*}:[A-Z]*=//p" "$1/CMakeCache.txt" 2>/dev/null) == "${2#*=}" ]]
}

# False too for a build folder that another generator made, or that moved with its checkout.
is_configured() {
  [[ -f $1/build.ninja ]] && has_setting "$1" "CMAKE_HOME_DIRECTORY=$root"
}

# Usage: configure PRESET FOLDER [NAME=VALUE...]. Does nothing if the folder has those settings.
configure() (
  preset=$1 folder=$2 options=()
  shift 2
  is_configured "$folder" || options=(--fresh)
  for setting in "$@"; do
    has_setting "$folder" "$setting" || options+=(--log-level=NOTICE)
  done
  ((${#options[@]})) || exit 0
  if is_present ccache; then
    export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  fi
  say "configuring $folder"
  cd "$root"
  cmake --preset "$preset" "${options[@]}" "${@/#/-D}" </dev/null >/dev/null
)

# Drops what Ninja says when there is nothing to do. On a terminal, progress takes one line.
show_progress() {
  local line erase=''
  while IFS= read -r line; do
    if [[ $line == *'Re-checking globbed directories'* || $line == 'ninja: no work to do.' ]]; then
      continue
    elif [[ -t 1 && $line == \[[0-9]* ]]; then
      erase=$'\r\e[K'
      printf '%s%.79s' "$erase" "$line"
    else
      printf '%s%s\n' "$erase" "$line"
    fi
  done
  printf '%s' "$erase"
}

# Usage: compile FOLDER [TARGET...]
compile() {
  # Without this, ccache passes over every file that uses a precompiled header.
  export CCACHE_SLOPPINESS=${CCACHE_SLOPPINESS:-pch_defines,time_macros}
  cmake --build "$1" ${2:+--target "${@:2}"} </dev/null 2>&1 | show_progress >&2 ||
    die "the build failed"
}

# Runs a command while no other of these scripts works on the build folder.
alone() {
  mkdir -p "$build"
  {
    ! is_present flock || flock 9
    "$@"
  } 9>"$build/.lock"
}

prepare_command() {
  install_packages "${build_packages[@]}"
  is_configured "$build" || configure default "$build" TENON_BUILD_TESTS=OFF
  compile "$build" tenon_command tenon_backends tenon_probe
}

configure_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  install_python_packages
  configure default "$build" TENON_BUILD_TESTS=ON TENON_WERROR=ON "TENON_PYTHON=$venv/bin/python"
}

prepare_tests() {
  configure_tests
  compile "$build"
}
