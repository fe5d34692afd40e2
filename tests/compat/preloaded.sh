#!/bin/bash
# Runs one of CLBlast's own test programs with the drop-in preloaded.
# usage: preloaded.sh LIBRARY PROGRAM TYPE..., with the types that the drop-in takes over, but for f16
set -eu
library=$1 program=$2
shift 2
command -v "$program" > /dev/null || { echo "$program is missing: install clblast-tests"; exit 77; }

log=$(mktemp)
trap 'rm -f "$log"' EXIT
fail() {
    grep -v '^clgemm:' "$log" | tail -n 40
    echo "$program: $1"
    exit 1
}

# Those types come first. The rest stay with CLBlast, whose kernels take minutes to compile on a CPU,
# so the pipe closes there.
CLGEMM_VERBOSE=1 LD_PRELOAD=$library stdbuf -oL "$program" 2>&1 |
    awk -v types=$# '{ print } /Completed all test-cases/ && ++done == types { left = 3; next }
        left && --left == 0 { exit }' > "$log"
[ "$(grep -c 'Completed all test-cases' "$log")" = $# ] || fail "it stopped early"
! grep -qE ' [1-9][0-9]* test\(s\) failed' "$log" || fail "it failed"
[ "$(grep -cE ' [1-9][0-9]* test\(s\) passed' "$log")" -ge $# ] || fail "it passed nothing"
for type; do
    grep -q "clgemm: problem=.*$type" "$log" || fail "clgemm made no $type plan"
done
grep -E 'Starting tests|test\(s\)' "$log"
