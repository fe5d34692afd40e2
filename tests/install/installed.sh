#!/bin/bash
# Installs the build, moves the tree, and uses it from there.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need pkg-config

cmake --install "$BUILD_DIR" --prefix "$work/first"
mv first moved
lib=$work/moved/$LIBDIR
for file in include/clgemm.h share/man/man1/clgemm.1 share/bash-completion/completions/clgemm \
    "$LIBDIR"/libclgemm{.so,.so.1,.a,_clblast.so}; do
    [ -e "moved/$file" ] || fail "$file was not installed"
done
# The name must end there: a checkout at /clgemm is no part of /clgemmTargets.cmake.
! grep -rP "\Q$SOURCE_DIR\E(?!\w)" "$lib/cmake" "$lib/pkgconfig" ||
    fail "the tree refers to the checkout"
[[ $(ldd "$lib/libclgemm_clblast.so") == *"$lib/libclgemm.so.1"* ]] ||
    fail "the drop-in does not find the library beside it"
use_tree "$work/moved"

rm "$lib"/libclgemm.so*
read -ra flags <<< "${CFLAGS:-} $(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --static --cflags --libs clgemm)"
"$CC" "$SOURCE_DIR/examples/gemm.c" "${flags[@]}" -o archive
expect_gemm ./archive
