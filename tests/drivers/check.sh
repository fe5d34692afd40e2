#!/bin/bash
# On one driver: the default plans of some problems are right, and so are the forced entries.
# usage: check.sh DRIVER PROGRAM PROBLEMS_FILE [OPTION OF CLGEMM CHECK...]
set -euo pipefail
driver=${1:?name a driver} program=${2:?give the path of clgemm} problems=${3:?give a file of problems}
options=("${@:4}")

clgemm() { "$(dirname "$0")/run.sh" "$driver" "$program" "$@"; }

# What `clgemm devices` must say, lest another driver be tested in this one's name.
case $driver in
pocl5 | pocl7) device=" cpu .* Portable Computing Language ${driver#pocl}\\." ;;
intel) device=' cpu .* Intel\(R\) OpenCL' ;;
rusticl25) device=' cpu .* rusticl 25\.0\.' ;;
rusticl25-gpu) device=' integrated .* rusticl 25\.0\.' ;;
rusticl) device=' cpu .* rusticl (2[6-9]|[3-9][0-9])\.' ;;
rusticl-gpu) device=' integrated .* rusticl (2[6-9]|[3-9][0-9])\.' ;;
*) device=. ;; # the system's own
esac
devices=$(clgemm devices)
grep -E "^\* .*$device" <<< "$devices" || { echo "this is not $driver: $devices"; exit 1; }

# These have sub-groups, so they take the entries for GPUs too.
if [[ $driver =~ ^(pocl7|intel)$ ]]; then options+=(--all-entries); fi

status=0
clgemm run --guard --file "$problems" || status=1
clgemm check "${options[@]}" || status=1
exit $status
