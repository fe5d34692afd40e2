#!/bin/bash
# Each documented way to link the CLBlast drop-in takes over, although the linker drops the
# libraries that a program does not call itself.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need pkg-config
sources=$SOURCE_DIR/tests/install/drop_in
lib=$work/tree/$LIBDIR

cmake --install "$BUILD_DIR" --prefix "$work/tree"
cmake -S "$sources" -B build -Dclgemm_DIR="$lib/cmake/clgemm"
cmake --build build
build/application || fail "clgemm::clblast did not take over"

# Links the application with these words, and runs it.
takes_over() {
    local flags
    read -ra flags <<< "${CFLAGS:-} -Wl,--as-needed $* -Lbuild -lmiddle -loriginal"
    "$CC" "$sources/application.c" "${flags[@]}" -o application || fail "'$*' does not link"
    LD_LIBRARY_PATH=$lib:build ./application
}

takes_over "$(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --libs clgemm-clblast)" ||
    fail "pkg-config's flags did not take over"
documented=$(sed -n 's/^cc app.c \(-Wl.*\) -lclblast .*/\1/p' "$SOURCE_DIR/docs/clblast.md")
takes_over "-L$lib $documented -lOpenCL" || fail "'$documented' did not take over"
! takes_over -lOpenCL || fail "the application cannot tell"
