#!/bin/bash
# Runs pytest on the package in this checkout, in an environment that it keeps in the tests' cache.
# usage: run.sh [--full] [PYTEST_ARGUMENT...]
#   --full  also installs what the tests marked `full` need, and draws many more examples
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/support/cache.sh
source tests/support/cache.sh

readonly ENVIRONMENT=$CLGEMM_TEST_CACHE/python

install_once() {
    cmp --quiet "tests/python/$1" "$ENVIRONMENT/$1" && return
    [ -x "$ENVIRONMENT/bin/pip" ] || python3 -m venv "$ENVIRONMENT"
    "$ENVIRONMENT/bin/pip" install --quiet --disable-pip-version-check --no-compile \
        -r "tests/python/$1"
    cp "tests/python/$1" "$ENVIRONMENT"
}

lists=(requirements.txt) options=(-m "not full")
if [ "${1:-}" = --full ]; then
    lists+=(requirements-full.txt) options=(--hypothesis-profile full)
    shift
fi
mkdir -p "$CLGEMM_TEST_CACHE"
(
    flock 9 # CTest runs several of these at once
    for list in "${lists[@]}"; do install_once "$list"; done
) 9> "$ENVIRONMENT.lock"

export CLGEMM_LIBRARY=${CLGEMM_LIBRARY:-$PWD/build/libclgemm.so} PYTHONPATH=$PWD/python
export PYTHONPYCACHEPREFIX=$ENVIRONMENT/bytecode HYPOTHESIS_STORAGE_DIRECTORY=$ENVIRONMENT/hypothesis
exec "$ENVIRONMENT/bin/python" -m pytest "${options[@]}" "$@"
