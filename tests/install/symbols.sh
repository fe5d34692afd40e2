#!/bin/bash
# A released symbol can never be taken back, so each one is listed on purpose.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
export LC_ALL=C
lists=$SOURCE_DIR/tests/install

exported() {
    nm --dynamic --defined-only "$BUILD_DIR/$1" | awk '$2 != "A" { print $3 }' | sort
}

exported libclgemm.so | diff "$lists/libclgemm.symbols" - ||
    fail "libclgemm's exports differ from libclgemm.symbols"
exported libclgemm_clblast.so | diff "$lists/libclgemm_clblast.symbols" - ||
    fail "the drop-in's exports differ from libclgemm_clblast.symbols"
exported libclgemm_blas.so | diff "$lists/libclgemm_blas.symbols" - ||
    fail "libclgemm_blas's exports differ from libclgemm_blas.symbols"

declared() { grep '^CLGEMM_API' "$SOURCE_DIR/$1" | grep -o 'clgemm_[a-z0-9_]*(' | tr -d '(' | sort; }

declared include/clgemm.h | diff - <(cut -d@ -f1 "$lists/libclgemm.symbols" | sort) ||
    fail "the header's functions differ from libclgemm.symbols"
declared tests/frozen/1.0/clgemm.h |
    diff - <(sed -n 's/@@CLGEMM_1$//p' "$lists/libclgemm.symbols" | sort) ||
    fail "CLGEMM_1 is not release 1.0; a later function needs a new node in cmake/clgemm.map"
declared tests/frozen/1.1/clgemm.h |
    diff - <(sed -nE 's/@@CLGEMM_1(\.1)?$//p' "$lists/libclgemm.symbols" | sort) ||
    fail "CLGEMM_1.1 is not release 1.1; a later function needs a new node in cmake/clgemm.map"

# Sanitizers add their own runtimes.
! readelf -d "$BUILD_DIR/libclgemm.so" | grep NEEDED |
    grep -vE '\[(lib(OpenCL|c|m|pthread|[a-z]+san)\.so|ld-)' ||
    fail "libclgemm needs more than OpenCL and the C library"
