#!/bin/bash
# Compiles and links every block of C in the given Markdown files, and runs those that have main().
# usage: compile_snippets.sh FILE..., with CC, CFLAGS and LIBS set
set -euo pipefail
read -ra flags <<< "-std=c11 -Wall -Wextra -Wpedantic -Werror -Wno-unused ${CFLAGS:-}"
read -ra libraries <<< "${LIBS:?}"
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The #line makes the compiler's messages point into the page.
awk -v folder="$work" '
    /^ *```/ && out { close(out); out = ""; next }
    out { print > out }
    /^ *```c$/ { out = folder "/" ++count ".block"; printf "#line %d \"%s\"\n", FNR + 1, FILENAME > out }
' "$@"

# A definition starts a line with a type, a name and a parameter list.
defines_function() { grep -qE '^([a-z_0-9]+ )+\**[a-z_0-9]+\(.*(,|\) \{.*)$' "$1"; }

as_program() {
    if grep -q '^int main(' "$1"; then
        cat "$1"
        return
    fi
    echo '#include "scope.h"'
    if defines_function "$1"; then
        cat "$1"
    else
        grep '^#include' "$1" || true
        echo 'void snippet(void) {'
        sed 's/^#include.*//' "$1"
        echo '}'
    fi
    echo 'int main(void) { return 0; }'
}

status=0
for block in "$work"/*.block; do
    head -n 1 "$block" # fails if there are no blocks at all
    as_program "$block" > "$work/program.c"
    "${CC:?}" "${flags[@]}" -I"$here" "$work/program.c" "${libraries[@]}" -o "$work/program" &&
        "$work/program" || status=1
done
exit $status
