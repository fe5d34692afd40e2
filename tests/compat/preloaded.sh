#!/bin/bash
# Runs one of CLBlast's own test programs with the drop-in preloaded.
# usage: preloaded.sh LIBRARY PROGRAM
set -euo pipefail
library=$1 program=$2
command -v "$program" > /dev/null || { echo "$program is missing: install clblast-tests"; exit 77; }

log=$(mktemp)
trap 'rm -f "$log"' EXIT
fail() {
    grep -v '^clgemm:' "$log" | tail -n 40
    echo "$program: $1"
    exit 1
}

CLGEMM_VERBOSE=1 LD_PRELOAD=$library "$program" > "$log" 2>&1 || fail "it failed"
for type in f32 f64; do
    grep -q "clgemm: problem=.*$type" "$log" || fail "clgemm made no $type plan"
done
grep -E 'Starting tests|test\(s\)' "$log"
