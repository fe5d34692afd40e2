#!/bin/bash
# Runs one of CLBlast's own test programs with the drop-in preloaded.
# usage: preloaded.sh LIBRARY PROGRAM
set -eu
library=$1 program=$2
command -v "$program" > /dev/null || { echo "$program is missing: install clblast-tests"; exit 77; }

log=$(mktemp)
trap 'rm -f "$log"' EXIT
fail() {
    grep -v '^clgemm:' "$log" | tail -n 40
    echo "$program: $1"
    exit 1
}

# S and D come first. The complex types after them stay with CLBlast, whose kernels take minutes to
# compile on a CPU, so the pipe closes there.
next_type="Starting tests for the .*'(C(GEM|CONV)|H)"
CLGEMM_VERBOSE=1 LD_PRELOAD=$library stdbuf -oL "$program" 2>&1 | sed -E "/$next_type/q" > "$log"
grep -qE "$next_type" "$log" || fail "it stopped early"
! grep -qE ' [1-9][0-9]* test\(s\) failed' "$log" || fail "it failed"
[ "$(grep -cE ' [1-9][0-9]* test\(s\) passed' "$log")" -ge 2 ] || fail "it passed nothing"
for type in f32 f64; do
    grep -q "clgemm: problem=.*$type" "$log" || fail "clgemm made no $type plan"
done
grep -E 'Starting tests|test\(s\)' "$log"
