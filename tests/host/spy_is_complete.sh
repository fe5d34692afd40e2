#!/bin/bash
# The spy stands in front of every OpenCL function and allocator that the library calls.
# Usage: spy_is_complete.sh LIBRARY SPY_OBJECT
set -euo pipefail

called=$(nm --undefined-only "$1" | awk '{ print $2 }' |
    grep -E '^(cl[A-Z].*|[a-z_]*alloc[a-z]*|posix_memalign|strn?dup)$' | sort -u)
wrapped=$(nm --defined-only "$2" | sed -n 's/.* __wrap_//p' | sort -u)
missed=$(comm -23 <(echo "$called") <(echo "$wrapped"))
if [[ -n $missed ]]; then
    echo "spy.c lacks: $missed"
    exit 1
fi
