#!/bin/bash
# Programs written for CLBlast build and run on the stand-alone drop-in, whose headers declare what
# CLBlast's own do.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need pkg-config gcc
export LC_ALL=C
sources=$SOURCE_DIR/tests/install/standalone
lib=$work/tree/$LIBDIR

cmake --install "$BUILD_DIR" --prefix "$work/tree"
cmake --install "$BUILD_DIR" --prefix "$work/tree" --component clblast_standalone

expect_right() {
    [ "$(LD_LIBRARY_PATH=$lib "$1")" = right ] || fail "$1 gave wrong results"
    [[ $(readelf -d "$1") != *libclblast* ]] || fail "$1 loads CLBlast"
}

cmake -S "$sources" -B build -DCMAKE_PREFIX_PATH="$work/tree"
cmake --build build
expect_right build/in_c
expect_right build/in_cxx
[[ $(readelf -d build/in_cxx) != *libclgemm* ]] || fail "the static program loads libclgemm"

for words in "$(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs clblast)" \
    "-Itree/include -L$lib -lclblast -lOpenCL"; do
    read -ra flags <<< "${CFLAGS:-} -DSTANDS_ALONE -Wl,-rpath-link,$lib $words"
    "$CC" "$sources/user.c" "${flags[@]}" -o user
    expect_right ./user
done

# Each function's type and each constant's value, with the headers that these flags find.
interface() {
    echo '#include <clblast_c.h>' |
        gcc -x c -c - -DCL_TARGET_OPENCL_VERSION=120 -g -fno-eliminate-unused-debug-types \
            -aux-info functions -o constants.o "$@"
    sed -n 's/const //g; s/.*extern CLBlastStatusCode //p' functions |
        sed 's/ \([,)]\)/\1/g; s|(/\*.*\*/)|(void)|'
    readelf --debug-dump=info constants.o |
        awk '/DW_AT_name/ { name = $NF } /DW_AT_const_value/ && name ~ /^CLBlast/ { print name, $NF }'
}

interface -Itree/include | sort > ours
interface | sort | comm -23 ours - | grep . && fail "these differ from CLBlast's own"
awk '/\(/ { print $1 }' ours | sort | diff - <(grep ^CLBlast "$SOURCE_DIR/tests/install/libclgemm_clblast.symbols") ||
    fail "the header's functions differ from the library's"
