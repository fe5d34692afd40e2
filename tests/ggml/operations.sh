#!/bin/bash
# Runs ggml's test-backend-ops on clgemm0, and counts the cases that ran and that were declined.
# usage: operations.sh PROGRAM [its options...]
#        operations.sh PROGRAM FILE              the cases that the file names, none of which may be declined
set -euo pipefail
program=$1
shift
named=0
if [ -f "${1:-}" ]; then
    named=$(grep --count '^[A-Z]' "$1")
    set -- -o "$(grep '^[A-Z]' "$1" | paste --serial --delimiters=,)"
fi
"$program" -b clgemm0 "$@" 2>&1 | awk -v named="$named" '
    /^  [A-Z0-9_]+\(.*not supported/ { declined++; next }
    /^  [A-Z0-9_]+\(.*OK/ { passed++; next }
    /^\t(Kernel|Function): / { reports++ } # from Oclgrind
    !/^clgemm0: (planned|compiled|the graph takes) / { print }
    END {
        printf "%d cases passed, and %d were declined\n", passed, declined
        exit !passed || reports || (named && (declined || passed < named))
    }'
