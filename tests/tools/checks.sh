# What the shell tests share: a scratch folder, and `expect`.
# shellcheck shell=bash
set -euo pipefail
scratch=$(readlink -f "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT

# Usage: expect BEHAVIOUR ACTUAL PATTERN
expect() {
  # shellcheck disable=SC2053
  [[ $2 == $3 ]] || {
    printf 'FAILED: %s\n  expected: %s\n  got: %s\n' "$1" "$3" "$2"
    exit 1
  }
}
