#!/bin/bash
# Builds the project again with a sanitizer, and runs tests under it.
#   address  AddressSanitizer, LeakSanitizer and UndefinedBehaviorSanitizer, over the quick tests
#   thread   ThreadSanitizer, over the tests that have threads
# Usage: sanitize.sh address|thread BUILD_FOLDER [CTEST_OPTION...]
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
sanitizer=${1:?address or thread}
folder=${2:?a build folder}
shift 2

case $sanitizer in
address)
    flags="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
    targets=(all)
    tests=(--label-regex '^quick$')
    ;;
thread)
    flags="-fsanitize=thread"
    targets=(test_host_threads)
    tests=(--tests-regex '^host_threads$')
    ;;
*)
    echo "sanitize.sh: '$sanitizer' is neither address nor thread" >&2
    exit 2
    ;;
esac

# Intel's GPU driver opens libraries in a way that sanitizers refuse, so only PoCL is loaded.
pocl=/etc/OpenCL/vendors/pocl.icd
[[ ! -f $pocl ]] || export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-$pocl}
export LSAN_OPTIONS="suppressions=$here/driver_leaks.txt:print_suppressions=0"
# With it, the leak checker misreads the thread storage of libraries that are loaded late.
export ASAN_OPTIONS=intercept_tls_get_addr=0
export UBSAN_OPTIONS=print_stacktrace=1
# The sanitizer cannot see how the driver's own threads take turns.
export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
flags+=" -O1 -g1 -fno-omit-frame-pointer"
cmake -S "$here/../.." -B "$folder" --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" -DCLGEMM_INSTALL=OFF
cmake --build "$folder" --parallel "$jobs" --target "${targets[@]}"
ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error "${tests[@]}" "$@"
