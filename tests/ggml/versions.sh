#!/bin/bash
# Another version of ggml gets a clear message, both from the build and from the built plug-in.
# usage: versions.sh PROGRAM, which is test-backend-ops
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# fails_with WORDS COMMAND...
fails_with() {
    if "${@:2}" &> "$work/log" || ! tr --squeeze-repeats ' \n' ' ' < "$work/log" | grep --quiet --fixed-strings "$1"; then
        cat "$work/log"
        echo "failed: '${*:2}' should have failed with: $1"
        exit 1
    fi
}

configure() { cmake -S "$root" -B "$work/build" -DCLGEMM_BUILD_TESTS=OFF -DCLGEMM_BUILD_CLBLAST=OFF -DCLGEMM_GGML_SOURCE="$work"; }

fails_with "must name a source folder of llama.cpp" configure
mkdir -p "$work/ggml/src"
printf 'set(GGML_VERSION_%s)\n' "MAJOR 0" "MINOR 9" "PATCH 4" > "$work/ggml/CMakeLists.txt"
echo "#define GGML_BACKEND_API_VERSION 2" > "$work/ggml/src/ggml-backend-impl.h"
fails_with "has ggml '0.9.4' with back end interface '2'" configure

echo 'const char *ggml_version(void) { return "0.9.4"; }' | cc -shared -fPIC -x c -o "$work/old.so" -
fails_with "but the program has ggml 0.9.4" env LD_PRELOAD="$work/old.so" "$1" -b clgemm0
fails_with "GGML_CLGEMM_DEVICES is '0,99'" env GGML_CLGEMM_DEVICES=0,99 "$1" -b clgemm0
