#!/bin/bash
# Builds the libFuzzer targets with clang, and runs them one at a time.
# Usage: run.sh BUILD_FOLDER [SECONDS [TARGET...]]
#
# Without SECONDS, each takes its seeds, and then $MUTATIONS inputs that are the same every time.
# With them, it runs freely and keeps what it learns. An input that fails is saved in the build
# folder; once the fault is mended, add it to seeds/, where each line is one input, in the notation
# of printf's %b.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
folder=${1:?a build folder}
seconds=${2:-}
targets=("${@:3}")
[[ ${#targets[@]} -gt 0 ]] || targets=(problem recipe catalog profile cache_entry npy)

seed_lines() {
    cat "$here/seeds/$1.txt"
    case $1 in
    problem) grep -hv '^#' "$root"/workloads/*.txt ;;
    recipe) sed -nE 's/^entry ([^ ]+) +families=[^ ]+/entry=\1/p' "$root"/catalog/entries/* ;;
    catalog) sed -n 's/^entry /format 1 &/p' "$root"/catalog/entries/* ;;
    profile) awk '!/^#/ { printf "%s%s ", FNR < last ? "\n" : "", $0; last = FNR }' \
        "$root"/catalog/profiles/* && echo ;;
    esac
}

write_seeds() {
    local count=0 line
    rm -rf "$folder/seeds"
    mkdir -p "$folder/seeds"
    while IFS= read -r line; do
        count=$((count + 1))
        printf '%b' "$line" >"$folder/seeds/$count"
    done < <(seed_lines "$1")
}

# The words that the parsers know are the short strings in their source.
write_dictionary() {
    grep -rhoE '"[a-zA-Z0-9_]{2,20}"' "$root"/src/{ir,ops,catalog,design,device} \
        "$root/tools/run/npy.c" | sort -u
}

flags="-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
cmake -S "$root" -B "$folder" --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_COMPILER="${CLANG:-clang}" -DCMAKE_C_FLAGS="$flags" \
    -DCLGEMM_INSTALL=OFF -DCLGEMM_BUILD_CLBLAST=OFF -DCLGEMM_BUILD_EXAMPLES=OFF
cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${targets[@]/#/fuzz_}" >/dev/null
write_dictionary >"$folder/dictionary"

for target in "${targets[@]}"; do
    write_seeds "$target"
    run=(-seed=1 -runs=$(($(seed_lines "$target" | wc --lines) + ${MUTATIONS:-200})))
    if [[ -n $seconds ]]; then
        mkdir -p "$folder/corpus/$target"
        run=(-max_total_time="$seconds" "$folder/corpus/$target")
    fi
    if ! "$folder/fuzz_$target" -dict="$folder/dictionary" -max_len=512 -timeout=30 \
        -artifact_prefix="$folder/$target-" "${run[@]}" "$folder/seeds" 2>"$folder/log"; then
        grep -v '^#[0-9]' "$folder/log" | tail -n 60
        exit 1
    fi
    echo "$target: $(grep DONE "$folder/log")"
done
