#!/bin/bash
# Runs a command on Oclgrind's simulated device, with its checks of bounds, races, barriers and API
# calls. Oclgrind only prints what it finds, so any report is made a failure here.
# usage: oclgrind.sh [OCLGRIND_OPTION...] COMMAND...
set -euo pipefail
command -v oclgrind > /dev/null || { echo "oclgrind is not installed"; exit 77; }
errors=$(mktemp)
trap 'rm -f "$errors"' EXIT

# The tests check their own results, and an interpreter would take long over the miniatures.
export CLGEMM_SELF_CHECK=${CLGEMM_SELF_CHECK:-none}
status=0
# Around calls that are kept apart, its compiler leaves an alias intrinsic that it cannot run.
CLGEMM_VERBOSE=0 oclgrind --data-races --uniform-writes --check-api --max-errors 5 \
    --local-mem-size 65536 --num-threads 1 --build-options -Dnoinline=always_inline \
    "$@" 2> "$errors" || status=$?
# Its compiler counts the loops that it could not unroll.
if grep -vE '^[0-9]+ warnings? generated\.$' "$errors"; then
    echo "Oclgrind made a report"
    exit 1
fi
exit $status
