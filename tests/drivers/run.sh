#!/bin/bash
# Runs a program with one OpenCL driver in sight, which is fetched on first use.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=tests/support/cache.sh
source "$here/../support/cache.sh"

usage() {
    cat >&2 <<END
usage: $0 DRIVER PROGRAM [ARGUMENT...]

  pocl5, pocl7               PoCL 5, PoCL 7
  intel                      Intel's CPU runtime
  rusticl25, rusticl25-gpu   Rusticl of Mesa 25.0 on llvmpipe, as a CPU or as a GPU
  rusticl, rusticl-gpu       the newest Rusticl, likewise
  mesa-adreno, mesa-radeon   the newest Rusticl on a stand-in for that GPU, which compiles kernels
                             but runs none
  wine                       a Windows program, on the system's drivers
  zink                       Rusticl 25.0 over Zink: Mesa's compiler, on the GPU that Vulkan finds
  as-unknown                 the system's GPU, as one of an unknown maker
  as-zink                    the same, with the kernels that it would get under Zink
  as-turing, as-ampere, as-ada   the system's NVIDIA GPU, as an older one

A disguise needs libdisguise.so, from build/ or from the folder that CLGEMM_BUILD names.
Rusticl needs a newer libc, which only PROGRAM gets: a script must call this for each program.
END
    exit 2
}

# on_rusticl RELEASE PRELOADED PROGRAM [ARGUMENT...]
on_rusticl() {
    local root libs program
    root=$("$here/fetch.sh" "$1")
    libs=$root/usr/lib/x86_64-linux-gnu
    program=$(command -v "$3") || { echo "$0: there is no program $3" >&2; exit 127; }
    OCL_ICD_VENDORS=$root/vendors exec "$libs/ld-linux-x86-64.so.2" ${2:+--preload "$libs/$2"} \
        --library-path "$libs:/usr/lib/x86_64-linux-gnu" "$program" "${@:4}" 9< "$root/usr/lib/clc"
}

[ $# -ge 2 ] || usage
driver=$1
shift
case $driver in
pocl5 | pocl7 | intel)
    root=$("$here/fetch.sh" "$driver")
    OCL_ICD_VENDORS=$root/vendors exec "$@"
    ;;
rusticl25 | rusticl25-gpu | rusticl | rusticl-gpu)
    export RUSTICL_ENABLE=llvmpipe RUSTICL_DEVICE_TYPE=cpu
    if [[ $driver == *-gpu ]]; then RUSTICL_DEVICE_TYPE=gpu; fi
    on_rusticl "${driver%-gpu}" "" "$@"
    ;;
mesa-adreno)
    export RUSTICL_ENABLE=freedreno FD_GPU_ID=${FD_GPU_ID:-660} CLGEMM_PROBE=no
    on_rusticl rusticl libfreedreno_noop_drm_shim.so "$@"
    ;;
mesa-radeon)
    export RUSTICL_ENABLE=radeonsi AMDGPU_GPU_ID=${AMDGPU_GPU_ID:-navi31}
    on_rusticl rusticl libamdgpu_noop_drm_shim.so "$@"
    ;;
wine)
    root=$("$here/fetch.sh" wine)
    LC_ALL=C.UTF-8 WINEPREFIX=$root WINEDEBUG=${WINEDEBUG:--all} exec wine "$@"
    ;;
zink) exec "$("$here/fetch.sh" zink)/bundle/run" "$@" ;;
as-unknown | as-zink | as-turing | as-ampere | as-ada)
    disguise=$(realpath --canonicalize-existing "${CLGEMM_BUILD:-$here/../../build}/libdisguise.so")
    CLGEMM_TEST_DISGUISE=${driver#as-} LD_PRELOAD="$disguise ${LD_PRELOAD:-}" exec "$@"
    ;;
*) usage ;;
esac
