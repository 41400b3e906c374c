# What these tests share. Each is run as SCRIPT SOURCE_FOLDER BUILD_FOLDER, and works in a scratch
# folder, away from the developer's own configuration.
# shellcheck shell=bash
source "$(dirname "$0")/../tools/checks.sh"
source_folder=$1 build_folder=$2
unset TENON_CONFIG TENON_PLUGIN_PATH TENSOR_BACKEND LD_LIBRARY_PATH
export XDG_CONFIG_HOME=$scratch TENON_CACHE_DIR=$scratch/cache
cp -r "$source_folder/tests/install/consumer" "$scratch"
cd "$scratch"

# What the consumer prints: a sine of 7 cycles peaks in bin 7, and ones(256, 256) squared sums to
# 256 cubed.
right_answer="cpu-tbb 7 $((256 ** 3))"
right_answer_in_c="cpu-tbb $((256 ** 3))"

# Usage: check_prefix FOLDER
check_prefix() {
  expect "the command runs on the cpu-tbb beside it" "$("$1/bin/tenon" info 2>&1)" \
    "*cpu-tbb: ready*$1/lib/tenon/plugins/cpu-tbb.so*"
  expect "the demonstration finds its data" "$("$1/bin/tenon" demo 2>&1)" "*cycle of 11.0 years*"
  expect "it has the notice of the OpenBLAS in it" "$(<"$1/share/tenon/notices/openblas.txt")" \
    "*The OpenBLAS Project*"
  expect "its cpu-tbb passes a check" "$("$1/bin/tenon" check --op fft --dtype complex64 2>&1)" \
    "*PASSED*"

  cmake --fresh -S consumer -B found "-DCMAKE_PREFIX_PATH=$1"
  cmake --build found
  expect "a program built with find_package works" "$(found/consumer 2>&1)" "$right_answer"
  expect "so does one in C" "$(found/in_c 2>&1)" "$right_answer_in_c"
  expect "it loads this library, by its versioned name" "$(ldd found/consumer)" \
    "*libtenon.so.1 => $1/lib/libtenon.so.1 *"
}

# After check_prefix.
check_mpi() {
  cmake --build found --target with_mpi
  expect "a program built with tenon::mpi works" "$(LSAN_OPTIONS=detect_leaks=0 OMPI_MCA_pml=ob1 \
    OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1 found/with_mpi 2>&1)" "1 rank: 7"
}
