#!/usr/bin/env bash
# Usage: layout_test.sh BUILD_FOLDER
# Moves the command and its library, and takes away the files that the library looks for.
source "$(dirname "$0")/checks.sh"

mkdir -p "$scratch"/{bin,work,lib/tenon/plugins}
cp "$1/bin/tenon" "$scratch/bin"
cp -a "$1"/lib/libtenon.so* "$scratch/lib"
cp "$1/lib/tenon/global.yaml" "$scratch/lib/tenon"
cp "$1/tests/fixtures/sample.so" "$scratch/work"
cd "$scratch/work"

tenon() {
  env -i "$scratch/bin/tenon" "$@" 2>&1
}

expect "global.yaml is found beside the library" "$(tenon config --json)" \
  "*$scratch/lib/tenon/global.yaml:*"
expect "with no plugin, and none from the working directory, reference computes and says so" \
  "$(tenon eval 'abs(-1.5 * arange(3))')" "*warning*reference*1.5*"

mv sample.so "$scratch/lib/tenon/plugins"
expect "without the helper a plugin is loaded directly, and that is logged" "$(tenon info --json)" \
  "*$scratch/lib/tenon/plugins/sample.so without a trial*toy:1*"
