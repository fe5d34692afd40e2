#!/bin/bash
# Today's header still has each constant and function of a release, with the same value or type.
# usage: same_declarations.sh RELEASE_FOLDER COMPILER [FLAG...], where the flags find today's header
set -euo pipefail
release=$1
shift

{
    cat "$release/program.c"
    sed -E 's/^#define (CLGEMM_MAX_\w+) /\1 = /' "$release/clgemm.h" |
        grep -oE 'CLGEMM_\w+ = [0-9]+' | sed -E 's/(.*) = (.*)/_Static_assert(\1 == \2, "\1");/'
    # Taking the address needs today's declaration, and the old one must then agree with it.
    awk '/^CLGEMM_API/ { inside = 1 } inside { printf "%s", $0 } inside && /;/ { inside = 0; print "" }' \
        "$release/clgemm.h" | sed -E 's/.*[ *](clgemm_\w+)\(.*/_Static_assert(sizeof \&\1, ""); &/'
} | "$@" -std=c11 -Wall -Werror -fsyntax-only -x c -
