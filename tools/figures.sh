#!/bin/bash
# Measures the figures of docs/performance.md. It needs only the program and workloads/.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
readonly root program=${CLGEMM:-$root/build/clgemm} jobs=${JOBS:-$(nproc)}
readonly SECONDS_ALLOWED=${SECONDS_ALLOWED:-1800} OVERHEAD_RUNS=3 RESNET_LAYERS=23

usage() {
    cat <<END
usage: $0 gpu|cpu FOLDER [PATTERN]

Compiles on all cores, then times one figure after another. Each leaves its rows in FOLDER/NAME.csv
and its summary in FOLDER/summary.txt. PATTERN picks figures by name, as in 'gemm-*' or 'overhead'.
CLGEMM names the program, JOBS the processes that compile, and SECONDS_ALLOWED the limit of a run.
A GPU is timed on its own clock, and a CPU on the host's.
END
}

# Each of these calls "$1" NAME WORD... for every figure, with the words of `clgemm bench`. Every
# option among them takes a value.
gpu_figures() {
    local each=$1 type size pass tokens
    local cube=(gemm m=4096 n=4096 k=4096) cublas=(--vs cublas --rounds 21)
    # Short rounds do for short calls, since the device's clock leaves out the host's noise.
    local brisk=(--rounds 5 --round-ms 1.2) half=(--vs cublas --peer-words type=f16)
    local large=(--file "$root/workloads/large.txt")
    local shapes=(--file "$root/workloads/gemm.txt" "${brisk[@]}")
    local layers=(--file "$root/workloads/conv.txt" "${brisk[@]}")
    local decode=(--file "$root/workloads/decode.txt" type=f16 "${half[@]}" "${brisk[@]}")
    local llama=(--file "$root/workloads/llama.txt" type=f16 "${half[@]}" "${brisk[@]}")

    for type in f16 bf16; do "$each" "large-$type" "${large[@]}" "type=$type" "${cublas[@]}"; done
    "$each" large-f32 "${large[@]}" type=f32 --vs cublas
    for size in 4096 8192; do
        for type in math=tf32 type=s8 type=e4m3; do
            "$each" "cube-${type#*=}-$size" gemm {m,n,k}="$size" trans=nt "$type" "${cublas[@]}"
        done
    done
    "$each" cube-f64 "${cube[@]}" type=f64 "${cublas[@]}"
    "$each" cube-mma-sync "${cube[@]}" type=f16 --recipe mma=mma_sync "${cublas[@]}"
    "$each" cube-tf32x3 "${cube[@]}" math=tf32x3 --peer-words type=f32 "${cublas[@]}"
    "$each" cube-tf32x3-nt "${cube[@]}" trans=nt math=tf32x3 --peer-words type=f32 "${cublas[@]}"
    "$each" fused-gelu "${cube[@]}" type=f16 bias=col post=gelu --peer-words type=f16 \
        --vs clgemm --rounds 21
    "$each" fused-sums "${cube[@]}" trans=nt type=s8 a_sums=yes b_sums=yes --peer-words type=s8 \
        --vs clgemm --rounds 21

    for type in f16 f32 f64; do "$each" "gemm-$type" "${shapes[@]}" "type=$type" --vs cublas; done
    "$each" gemm-clblast "${shapes[@]}" type=f32 --vs clblast --rounds 3

    "$each" weights-u4 "${decode[@]}" b_type=u4 b_scale=128x1
    "$each" weights-u4-zero "${decode[@]}" b_type=u4 b_scale=128x1 b_scale_type=f16 b_zero=128x1
    "$each" weights-nf4 "${decode[@]}" b_type=nf4 b_scale=64x1
    for type in s8 e4m3; do "$each" "weights-$type" "${decode[@]}" "b_type=$type" b_scale=col; done

    for tokens in 32 64 128 256 1024 4096; do
        "$each" "tokens-$tokens" "${llama[@]}" "m=$tokens" b_type=u4 b_scale=128x1
    done
    for type in q4_0 q4_k q6_k; do
        for tokens in 1 8 512 2048; do
            "$each" "blocks-$type-$tokens" "${llama[@]}" "m=$tokens" "b_type=$type"
        done
    done

    for pass in forward data weights; do
        "$each" "conv-$pass" "${layers[@]}" type=f16 layout=nhwc "pass=$pass" --vs cudnn
    done
    for type in f16 f32; do
        "$each" "conv-nchw-$type" "${layers[@]}" "type=$type" layout=nchw --vs cudnn
    done
    "$each" conv-clblast "${layers[@]}" type=f32 layout=nchw --vs clblast --rounds 3

    for type in f16 f32 f64; do
        "$each" "random-$type" --file "$root/workloads/gemm-random.txt" "type=$type" --vs cublas \
            "${brisk[@]}"
    done
    for pass in forward data weights; do
        "$each" "random-$pass" --file "$root/workloads/conv-random.txt" type=f16 layout=nhwc \
            "pass=$pass" --vs cudnn "${brisk[@]}"
    done

    "$each" cliffs-gemm --file "$root/workloads/cliffs-gemm.txt" "${half[@]}" "${brisk[@]}"
    "$each" cliffs-conv --file "$root/workloads/cliffs-conv.txt" type=f16 --vs cudnn "${brisk[@]}"
}

cpu_figures() {
    local each=$1 type size
    "$each" gemm-f32 --file "$root/workloads/gemm-cpu.txt" --vs openblas
    for type in f32 f64; do
        for size in 1024 2048; do
            "$each" "cube-$type-$size" gemm {m,n,k}="$size" "type=$type" --vs openblas --rounds 15
        done
    done
    "$each" conv-clblast --file "$scratch/resnet.txt" batch=1 --vs clblast --rounds 3
}

# shellcheck disable=SC2053 # it is a pattern
is_wanted() { [[ $1 == $pattern ]]; }

bench() { timeout "$SECONDS_ALLOWED" "$program" bench "$@" --device "$device" --no-fallback; }

# Prints a figure's problems as lines of a workload, so that all figures are compiled together.
list_problems() {
    is_wanted "$1" || return 0
    shift
    local file='' words=''
    while (($#)); do
        case $1 in
            --file) file=$2 && shift ;;
            --*) shift ;;
            *) words+=" $1" ;;
        esac
        shift
    done
    if [ -z "$file" ]; then echo "$words" && return; fi
    sed -e 's/#.*//' -e '/^ *$/d' -e "s/\$/$words/" "$file"
}

# What fails here fails again when it is timed, and is reported then.
compile() {
    "${device}_figures" list_problems > "$scratch/all.txt"
    for ((share = 1; share <= jobs; share++)); do
        bench --file "$scratch/all.txt" --compile-only --shard "$share/$jobs" &> /dev/null &
    done
    wait
}

report() { tee --append "$folder/summary.txt"; }

fail() {
    echo "FAILED: $1" | report
    failed=$((failed + 1))
}

measure() {
    is_wanted "$1" || return 0
    measured=$((measured + 1))
    echo "== $1, at $SECONDS s" | report
    { bench "${@:2}" --csv > "$folder/$1.csv"; } 2>&1 | report || fail "$1"
}

measure_overhead() {
    is_wanted overhead || return 0
    measured=$((measured + 1))
    for ((run = 1; run <= OVERHEAD_RUNS; run++)); do
        echo "== overhead, run $run, at $SECONDS s" | report
        CUDA_CACHE_DISABLE=1 POCL_KERNEL_CACHE=0 bench --overhead 2>&1 | report || fail overhead
    done
}

case $#:${1:-} in
    [23]:gpu | [23]:cpu) ;;
    1:-h | 1:--help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
esac
readonly device=$1 folder=$2 pattern=${3:-*}
"$program" devices --device "$device" --facts > /dev/null
mkdir -p "$folder"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
grep --max-count=$RESNET_LAYERS '^conv' "$root/workloads/conv.txt" > "$scratch/resnet.txt"
# These would hold OpenBLAS to another processor's kernels, and flatter the ratios.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
# The figures are those of the shipped catalog, whatever this user has tuned.
unset CLGEMM_RECIPE
export CLGEMM_CATALOG=/dev/null

echo "compiling in $jobs processes" >&2
compile

measured=0 failed=0
echo "# $("$program" --version), $(date --utc +%FT%RZ)" | report
"${device}_figures" measure
measure_overhead
[ $measured -gt 0 ] || { echo "no figure is named '$pattern'" >&2 && exit 2; }
echo "# $measured figures in $SECONDS s, $failed runs failed" | report
[ $failed = 0 ]
