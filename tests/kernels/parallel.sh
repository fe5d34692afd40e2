#!/bin/bash
# Runs the kernel tests, quick and slow, in one process for each core. It needs neither CMake nor
# Check, so it suits a build that was copied to a machine with a GPU.
# usage: parallel.sh TEST_KERNELS [TOPIC...]
set -euo pipefail
program=${1:?give the path of test_kernels}
jobs=${JOBS:-$(nproc)}
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# Without forks a process opens the device once, but a crash ends the rest of its tests.
export CK_FORK=${CK_FORK:-no} OPENBLAS_NUM_THREADS=1
if [ $# -gt 1 ]; then export CK_INCLUDE_TAGS=${*:2}; fi

for ((shard = 0; shard < jobs; shard++)); do
    CLGEMM_TEST_SHARD=$shard/$jobs CK_LOG_FILE_NAME=$logs/$shard.results \
        timeout "${SECONDS_ALLOWED:-3600}" "$program" > "$logs/$shard.output" 2>&1 ||
        echo $? > "$logs/$shard.status" &
done
wait

results() { cat "$logs"/*.results | grep -E "^[^ ]+:[0-9]+:[$1]:" || true; }
results FE | sed 's|^[^:]*/||'
unfinished=0
for ((shard = 0; shard < jobs; shard++)); do
    if grep -q 'Checks: ' "$logs/$shard.output"; then continue; fi
    unfinished=$((unfinished + 1))
    echo "shard $shard/$jobs ended early with status $(cat "$logs/$shard.status"), after:"
    tail --quiet --lines=2 "$logs/$shard.results" "$logs/$shard.output"
done
passed=$(results P | wc -l) failed=$(($(results FE | wc -l) + unfinished))
echo "$passed passed, $failed failed"
[ "$passed" -gt 0 ] && [ $failed = 0 ]
