#!/usr/bin/env bash
# Makes the .deb files and the tarball, unpacks each, and builds a program against it.
source "$(dirname "$0")/outside.sh"

cpack --config "$build_folder/CPackConfig.cmake" -B packages

mkdir tarball
tar -xf packages/tenon-*.tar.gz -C tarball --strip-components=1
check_prefix "$scratch/tarball"

dpkg-deb --extract packages/tenon_*.deb deb
check_prefix "$scratch/deb/usr"
for library in libfmt libhwy libsleef libtbb libyaml-cpp; do
  expect "the .deb depends on $library" "$(dpkg-deb --field packages/tenon_*.deb Depends)" \
    "*$library*"
done
expect "but not on MPI" "$(dpkg-deb --field packages/tenon_*.deb Depends | grep -i mpi)" ""

if [[ -f $build_folder/lib/libtenon_mpi.so ]]; then
  depends=$(dpkg-deb --field packages/tenon-mpi_*.deb Depends)
  expect "the second .deb depends on the first, and on MPI" "$depends" "tenon (= *), *mpi*"
  dpkg-deb --extract packages/tenon-mpi_*.deb deb
  cmake found
  check_mpi
fi
