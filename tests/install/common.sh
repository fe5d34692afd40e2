# shellcheck shell=bash
# What the scripts here share. CTest gives them SOURCE_DIR, BUILD_DIR, LIBDIR, CC and CFLAGS.
# Each works in a temporary folder outside the checkout.
set -euo pipefail
: "${SOURCE_DIR:?}" "${BUILD_DIR:?}" "${LIBDIR:?}" "${CC:?}"
unset LD_LIBRARY_PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export CCACHE_BASEDIR=$work

fail() {
    echo "failed: $*" >&2
    exit 1
}

# Ends the test as skipped unless all the named programs exist.
need() {
    for program; do
        command -v "$program" > /dev/null || { echo "$program is missing"; exit 77; }
    done
}

expect_gemm() {
    [ "$("$@")" = $'58 64\n139 154' ] || fail "$* gave the wrong product"
}

# Builds the consumer project in ./METHOD with the given CMake arguments, and runs both programs.
use_through_cmake() {
    local method=$1
    shift
    cp -r "$SOURCE_DIR/tests/install/consumer" .
    cp "$SOURCE_DIR/examples/gemm.c" consumer
    cmake -S consumer -B "$method" -DMETHOD="$method" "$@"
    cmake --build "$method" --parallel 2
    expect_gemm "$method/shared"
    expect_gemm "$method/static"
    [[ $(readelf -d "$method/static") != *libclgemm* ]] || fail "the static program loads libclgemm"
}

# $1 is the library folder.
use_through_pkg_config() {
    local flags
    read -ra flags <<< "${CFLAGS:-} $(PKG_CONFIG_PATH=$1/pkgconfig pkg-config --cflags --libs clgemm)"
    "$CC" "$SOURCE_DIR/examples/gemm.c" "${flags[@]}" -o with_pkg_config
    expect_gemm env LD_LIBRARY_PATH="$1" ./with_pkg_config
}

# Everything that a user does with an installed tree.
use_tree() {
    local prefix=$1
    use_through_pkg_config "$prefix/$LIBDIR"
    rm -rf find_package
    use_through_cmake find_package -Dclgemm_DIR="$prefix/$LIBDIR/cmake/clgemm"
    "$prefix/bin/clgemm" run gemm m=8 n=8 k=8
}
