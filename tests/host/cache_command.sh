#!/bin/bash
# clgemm cache warms from a workload file, lists and clears.
# Usage: cache_command.sh CLGEMM
set -euo pipefail

clgemm=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CLGEMM_CACHE_DIR=$scratch/cache CLGEMM_RECIPE=entry=plain

# expect STATUS PATTERN WORD...
expect() {
    local wanted=$1 pattern=$2 status=0
    shift 2
    "$clgemm" cache "$@" >"$scratch/output" 2>&1 || status=$?
    if [[ $status != "$wanted" ]] || ! grep -Eq "$pattern" "$scratch/output"; then
        echo "clgemm cache $*: wanted status $wanted and '$pattern', got status $status and:"
        cat "$scratch/output"
        exit 1
    fi
}

printf '%s\r\n' '# two programs' 'gemm m=8 n=12 k=64' 'gemm m=8 n=12 k=64 type=f16' >"$scratch/work"
expect 0 '^0 entries'
CLGEMM_SELF_CHECK=vendor expect 0 '^2 entries' warm --file "$scratch/work"
expect 0 'built +plain f16,f16,f16' list
for entry in "$CLGEMM_CACHE_DIR"/*; do truncate --size=100 "$entry"; done
expect 0 'damaged'
expect 0 '^2 entries' warm --file "$scratch/work"
expect 0 'passed +plain f32,f32,f32'
printf '%s\n' '' 'gemm m=2..9 n=12 k=64 type=bf16 # m=1..3' 'gemm m=1..9 n=12 k=64 m=8' >"$scratch/ranges"
expect 0 'm=9 n=12 k=64 type=bf16, from m=2$' warm --file "$scratch/ranges" --threads 2
expect 0 '^3 entries'
expect 0 '^3 entries' warm gemm m=1..4 n=12 k=64 --each-size
expect 0 '^4 entries' warm gemm batch=1..3 m=4 n=12 k=64 --each-size
expect 2 'start of a range' warm gemm m=9..4 n=12 k=64
expect 2 'ranges:2: ' warm --file "$scratch/ranges" k=1..many
expect 2 "'clear'" claer
expect 2 'takes no problem' clear gemm
chmod g+w "$CLGEMM_CACHE_DIR"
expect 1 'cannot warm' warm --file "$scratch/work"
expect 1 'left alone' clear
chmod g-w "$CLGEMM_CACHE_DIR"
expect 0 '^0 entries' clear
rmdir "$CLGEMM_CACHE_DIR"
