#!/bin/bash
# Builds all but the tests with another compiler, warnings as errors.
# usage: toolchain.sh clang|mingw|aarch64, with OPENCL_LIBRARY, OPENCL_INCLUDE_DIR and XXHASH_INCLUDE_DIR
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
unset CFLAGS

build() {
    ln -s "$SOURCE_DIR" source # the same relative paths in every checkout let ccache hit
    cmake -S "$work/source" -B build -DCMAKE_BUILD_TYPE=None -DCLGEMM_WERROR=ON \
        -DCLGEMM_BUILD_TESTS=OFF -DCLGEMM_CLBLAST_STANDALONE=ON -DCMAKE_INSTALL_LIBDIR=lib "$@"
    cmake --build build --parallel 2
    cmake --install build --prefix "$work/tree"
}

loader_functions() {
    nm --dynamic --defined-only "$OPENCL_LIBRARY" | awk '$3 ~ /^cl/ { sub(/@.*/, "", $3); print $3 }'
}

# The host's OpenCL and xxHash headers suit any target; its other headers must stay out of sight.
# The loader is a library of names alone.
cross_build() {
    local system=$1 triple=$2 loader=$3
    mkdir headers
    cp -r "$OPENCL_INCLUDE_DIR/CL" "$XXHASH_INCLUDE_DIR/xxhash.h" headers
    build -DCMAKE_SYSTEM_NAME="$system" -DCMAKE_SYSTEM_PROCESSOR="${triple%%-*}" \
        -DCMAKE_C_COMPILER="$triple-gcc" -DCMAKE_CXX_COMPILER=NOTFOUND \
        -DOpenCL_LIBRARY="$work/$loader" -DOpenCL_INCLUDE_DIR="$work/headers" \
        -DCLGEMM_XXHASH_INCLUDE_DIR="$work/headers"
}

expect_format() {
    [[ $(file --dereference "tree/$1") == *$2* ]] || fail "$1 is not $2"
}

case $1 in
clang)
    need clang clang++
    build -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
    expect_gemm build/example_gemm
    BUILD_DIR=$work/build "$SOURCE_DIR/tests/install/symbols.sh"
    ;;
mingw)
    need x86_64-w64-mingw32-gcc file
    { echo EXPORTS && loader_functions; } > OpenCL.def
    x86_64-w64-mingw32-dlltool --input-def OpenCL.def --dllname OpenCL.dll --output-lib libOpenCL.a
    # Otherwise OpenCL's header reads all of x86's intrinsics, which is most of the build's time.
    CFLAGS="-U__MMX__ -U__SSE__ -U__SSE2__ -DXXH_VECTOR=XXH_SCALAR" \
        cross_build Windows x86_64-w64-mingw32 libOpenCL.a
    expect_format bin/libclgemm.dll PE32+
    expect_format bin/clgemm.exe PE32+
    x86_64-w64-mingw32-objdump -p tree/bin/libclgemm.dll | grep -oE '\] (clgemm|cg)_\w+' | cut -c3- |
        sort | diff - <(cut -d@ -f1 "$SOURCE_DIR/tests/install/libclgemm.symbols" | sort) ||
        fail "the DLL's exports differ from libclgemm.symbols"
    x86_64-w64-mingw32-objdump -p tree/bin/libclgemm_clblast.dll | grep -oE '\] (CLBlast|cb_)\w+' | cut -c3- |
        sort | diff - <(grep ^CLBlast "$SOURCE_DIR/tests/install/libclgemm_clblast.symbols" | sort) ||
        fail "the drop-in DLL's exports differ from libclgemm_clblast.symbols"
    x86_64-w64-mingw32-gcc "$SOURCE_DIR/tests/install/standalone/user.c" -DSTANDS_ALONE -Itree/include \
        -Iheaders -Ltree/lib -lclblast libOpenCL.a -o tree/bin/clblast_user.exe
    # For the tests that run under Wine.
    rm -rf "$BUILD_DIR/windows"
    cp -r tree "$BUILD_DIR/windows"
    cp build/example_gemm.exe "$BUILD_DIR/windows-example.exe"
    ;;
aarch64)
    need aarch64-linux-gnu-gcc file
    loader_functions | sed 's/.*/void &(void) {}/' > loader.c
    aarch64-linux-gnu-gcc -shared loader.c -o libOpenCL.so
    cross_build Linux aarch64-linux-gnu libOpenCL.so
    for file in bin/clgemm lib/libclgemm.so lib/libclgemm_{clblast,blas}.so; do
        expect_format "$file" aarch64
    done
    ;;
*) fail "unknown toolchain $1" ;;
esac
