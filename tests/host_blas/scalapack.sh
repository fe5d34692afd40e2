#!/bin/bash
# ScaLAPACK's level 3 PBLAS tests on two MPI ranks, with every BLAS call on the device.
# usage: scalapack.sh LIBRARY FOLDER LETTER, where FOLDER holds the tests of Debian's scalapack-mpi-test
set -euo pipefail
library=$1 folder=$2 letter=$3
program=$folder/${letter}pb3tst input=P${letter^^}BLAS3TST.dat
[ -x "$program" ] || { echo "$program is missing: install scalapack-mpi-test"; exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    tail -n 40 report
    echo "$1"
    exit 1
}

# Grids of 1 by 2 and 2 by 1. The ranks talk through shared memory.
sed -E 's/^[0-9]+(\s+number of process grids)/2\1/; s/^[0-9 ]+(\s+values of P)$/1 2\1/
    s/^[0-9 ]+(\s+values of Q)$/2 1\1/' "$folder/$input" > "$input"
mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader \
    --mca mpi_yield_when_idle 1 --tag-output -n 2 -x CLGEMM_VERBOSE=1 -x CLGEMM_BLAS_THRESHOLD=0 \
    -x LD_PRELOAD="$library" "$program" > report 2> log || fail "$(tail -n 20 log)"

# The summary has a row for each routine: its tests, and those passed, failed and skipped.
grep -E '\| +P[A-Z0-9]+ +[0-9]' report | tee summary
awk '$(NF - 2) == 0 || $(NF - 1) != 0 { bad = 1 } END { exit bad || NR < 8 }' summary || fail "it failed"
! grep -m 5 "system's BLAS" log || fail "some calls left the device"
for rank in 0 1; do
    grep -q ",$rank\].*gemm .*made [1-9]" log || fail "rank $rank never used the device"
done
