#!/bin/bash
# From a fresh Debian or Ubuntu to a working build of clgemm.
set -euo pipefail

readonly BUILD_PACKAGES=(gcc g++ libc6-dev cmake ninja-build ocl-icd-opencl-dev libxxhash-dev)
readonly TEST_PACKAGES=(check libopenblas-dev libdnnl-dev libclblast-dev python3-numpy
    clang make pkg-config man-db file)
readonly LLAMA_PACKAGES=(curl ca-certificates libssl-dev)
readonly LLAMA_PROGRAMS=(llama-cli llama-server llama-completion llama-bench llama-perplexity
    llama-quantize ggml-rpc-server test-backend-ops)
readonly CPU_DRIVER=pocl-opencl-icd

usage() {
    cat <<END
usage: $0 [-DOPTION=VALUE...]         build in build/, and run a checked GEMM
       $0 test [-DOPTION=VALUE...]    build the tests too, and run the quick ones
       $0 ggml [FOLDER] [-D...]       build llama.cpp and clgemm's back end for it, in build/ggml;
                                      FOLDER is llama.cpp's source, or else a release is fetched
       $0 packages NAME...            only install those of these packages that are missing

Missing Debian packages are named, then installed with apt-get (through sudo, unless you are root).
Options go to CMake; after 'ggml', to llama.cpp's.
END
}

say() { echo "setup: $*" >&2; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo > /dev/null; then
        sudo "$@"
    else
        say "there is no sudo: install those packages as root, then run this again"
        exit 1
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@"
}

install_missing() {
    if ! command -v apt-get > /dev/null; then
        say "there is no apt-get, so this system must already have its own form of: $*"
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>&1) == ?i* ]] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing ${missing[*]}"
    # One broken source fails the update, although the others may have all that is needed.
    apt_get update || say "some package lists could not be updated"
    apt_get install --yes --no-install-recommends "${missing[@]}"
}

build() {
    cd "$(dirname "$(readlink -f "$0")")/.."
    # Unlike -G, the variable leaves alone a build folder that was made for another generator.
    if command -v ninja > /dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    cmake --preset release "$@"
    cmake --build build --parallel "$(nproc)"
    if ! build/clgemm devices > /dev/null 2>&1; then
        say "there is no OpenCL device, so PoCL will run the kernels on the CPU"
        install_missing $CPU_DRIVER
    fi
}

build_ggml() {
    local source="" root
    root=$(dirname "$(dirname "$(readlink -f "$0")")")
    if [[ ${1:--D} != -D* ]]; then source=$(realpath "$1") && shift; fi
    [ -n "$source" ] || source=$("$root/integrations/ggml/fetch.sh" "$root/build/downloads")
    # The back end goes first, since it refuses a version that it does not support.
    build -DCLGEMM_BUILD_TESTS=OFF -DCLGEMM_GGML_SOURCE="$source"
    # CMake cannot move a build folder to another source.
    grep --quiet --no-messages --line-regexp --fixed-strings "CMAKE_HOME_DIRECTORY:INTERNAL=$source" \
        build/ggml/CMakeCache.txt || rm -rf build/ggml/{CMakeCache.txt,CMakeFiles}
    # Most programs heed GGML_BACKEND_PATH only if all back ends are plug-ins. That rules out
    # GGML_NATIVE, so the compiler chooses the CPU's instructions.
    cmake -S "$source" -B build/ggml -DCMAKE_BUILD_TYPE=Release -DGGML_RPC=ON -DGGML_BACKEND_DL=ON \
        -DGGML_{NATIVE,SSE42,AVX,AVX2,BMI2,FMA,F16C}=OFF -DCMAKE_{C,CXX}_FLAGS=-march=native \
        -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_BUILD_EXAMPLES=OFF -DLLAMA_BUILD_APP=OFF \
        -DCMAKE_PROJECT_llama.cpp_INCLUDE="$root/integrations/ggml/llama_project.cmake" "$@"
    cmake --build build/ggml --parallel "$(nproc)" --target "${LLAMA_PROGRAMS[@]}"
    export GGML_BACKEND_PATH=$root/build/ggml/libggml-clgemm.so
    build/ggml/bin/llama-completion --list-devices
    say "llama.cpp's programs are in build/ggml/bin. Before you run them:"
    say "export GGML_BACKEND_PATH=$GGML_BACKEND_PATH"
}

case ${1:-} in
"" | -D*)
    install_missing "${BUILD_PACKAGES[@]}"
    build -DCLGEMM_BUILD_TESTS=OFF "$@"
    build/clgemm run gemm m=1024 n=1024 k=1024
    say "the program is build/clgemm; try 'build/clgemm --help'"
    ;;
test)
    install_missing "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    # Debian 13 has no such package.
    install_missing oclgrind || say "going on without Oclgrind, which no quick test needs"
    build -DCLGEMM_BUILD_TESTS=ON "${@:2}"
    ctest --preset release --label-regex '^quick$' --parallel "$(nproc)" --no-tests=error
    ;;
ggml)
    install_missing "${BUILD_PACKAGES[@]}" "${LLAMA_PACKAGES[@]}"
    build_ggml "${@:2}"
    ;;
packages) install_missing "${@:2}" ;;
-h | --help) usage ;;
*)
    say "unknown word '$1'"
    usage >&2
    exit 2
    ;;
esac
