#!/bin/bash
# The header stands alone in old and new dialects, and gives C++ the names of C.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need gcc clang g++

printf '#include <clgemm.h>\nint main(void) { return clgemm_version() == NULL; }\n' > main.c
for compiler in gcc clang; do
    for dialect in c99 c17 c++11 c++20; do
        "$compiler" -x "${dialect%%[0-9]*}" -std="$dialect" -Wall -Wextra -Wpedantic -Werror \
            -I"$SOURCE_DIR/include" -c main.c
        nm -u main.o | grep -w clgemm_version > /dev/null || fail "$dialect mangles names"
    done
done
