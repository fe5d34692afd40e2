#!/bin/bash
# Compiles a page's example of a kernel method, the block marked "c internal", against the library's
# own headers.
# usage: compile_method.sh PAGE SRC, with CC and CFLAGS set
set -euo pipefail
read -ra flags <<< "-std=c11 -Wall -Wextra -Wpedantic -Werror ${CFLAGS:-}"
example=$(awk '/^```$/ { inside = 0 } inside; /^```c internal$/ { inside = 1 }' "$1")
grep -q '^const cg_method ' <<< "$example"
"${CC:?}" "${flags[@]}" -I"$2" -fsyntax-only -xc - <<< "$example"
