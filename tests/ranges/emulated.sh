#!/bin/bash
# Lines that end within a vector, with NVIDIA's cp.async and mma.sync.
# Usage: emulated.sh TEST_EMULATED PYTHON
set -euo pipefail

CLGEMM_TEST_FOLDER=$(mktemp -d)
trap 'rm -rf "$CLGEMM_TEST_FOLDER"' EXIT
CLGEMM_TEST_TRANSLATOR=$(dirname "$0")/../vendor/emulator/translate.py
export CLGEMM_TEST_FOLDER CLGEMM_TEST_TRANSLATOR CLGEMM_TEST_PYTHON=$2
export CLGEMM_CACHE_DIR=/dev/null CLGEMM_SELF_CHECK=none CK_FORK=no OPENBLAS_NUM_THREADS=1
export POCL_WORK_GROUP_SPECIALIZATION=0

while IFS='|' read -r profile problem recipe; do
    echo "$profile: $problem with $recipe"
    CLGEMM_TEST_PROFILE=$profile CLGEMM_TEST_RECIPE="$recipe pack=none split=1" \
        CLGEMM_TEST_PROBLEM="gemm n=75 k=77 lda=96 ldb=96 ldd=96 $problem" "$1"
done <<'CASES'
nvidia-a100|m=69 type=f16 bias=col|loop=staged mma=mma_sync
nvidia-a100|m=5 type=bf16 trans=nt|loop=skinny mma=mma_sync
nvidia-a100|m=69 type=f32 math=tf32 trans=tt beta=1|loop=staged mma=mma_sync
CASES
