#!/bin/bash
# Netlib's level 3 testers for Fortran and CBLAS, with every call on the device.
# usage: netlib.sh LIBRARY FOLDER LETTER, where FOLDER holds Debian's libblas3 and libblas-test
set -euo pipefail
library=$1 folder=$2 letter=$3
[ -x "$folder/xblat3$letter" ] || { echo "the testers are missing: install libblas-test"; exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    cat report
    echo "$1"
    exit 1
}

# Every size is padded to one tile of 32, but for the last, which takes two.
run() {
    sed -E 's/^[0-9]+( +NUMBER OF VALUES OF N)$/7\1/; s/^[0-9 ]+( VALUES OF N)$/0 1 2 3 5 9 35 \1/' "$2" |
        CLGEMM_VERBOSE=1 CLGEMM_BLAS_THRESHOLD=0 CLGEMM_BLAS_TILE=32 \
            LD_LIBRARY_PATH=$folder LD_PRELOAD=$library "$1" > report 2> log || fail "$1 stopped"
    [ ! -e "${letter}blat3.out" ] || mv "${letter}blat3.out" report
    ! grep -E 'FAIL|FATAL|SUSPECT|\*\*\*' report || fail "$1 failed"
    ! grep -m 5 "system's BLAS" log || fail "some calls left the device"
    local routines
    routines=$(grep -c ' T PUT F' "$2")
    [ "$(grep -c 'PASSED THE TESTS OF ERROR-EXITS' report)" = "$routines" ] || fail "$1 lacks error exits"
    [ "$(grep -c 'PASSED THE.*COMPUTATIONAL' report)" = $((routines * $3)) ] || fail "$1 lacks results"
    [ "$(awk '/made [1-9]/ { print $2 }' log | sort -u | wc -l)" = "$routines" ] ||
        fail "some routine never ran on the device"
    echo "$1: $routines routines passed, with $(grep -c 'made [1-9]' log) calls on the device"
}

run "$folder/xblat3$letter" "$folder/${letter}blat3.in" 1
run "$folder/x${letter}cblat3" "$folder/${letter}in3" 2
