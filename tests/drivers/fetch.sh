#!/bin/bash
# Unpacks a driver or a vendor's compiler into a folder of its own, once, and prints that folder.
# Nothing is installed or registered. To get a newer version, delete the folder.
# usage: fetch.sh pocl5|pocl7|intel|rusticl25|rusticl|zink|wine|ocloc|nvidia
set -euo pipefail
shopt -s inherit_errexit
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/support/cache.sh
source "$here/../support/cache.sh"
name=${1:?name a driver}
root=$CLGEMM_TEST_CACHE/drivers/$name
libs=$root/usr/lib/x86_64-linux-gnu

fail() {
    echo "fetch.sh: $name: $*" >&2
    exit 1
}

need() { command -v "$1" > /dev/null || fail "this needs $1, $2"; }

from_conda_forge() {
    need micromamba "the client of conda-forge, on the PATH"
    micromamba create --yes --quiet --root-prefix "$CLGEMM_TEST_CACHE/drivers/conda" \
        --prefix "$root" --override-channels --channel conda-forge "$@"
}

private_apt() {
    apt-get -qq -o "Dir::State::Lists=$root/apt/lists" -o "Dir::State::status=$root/apt/status" \
        -o "Dir::State::extended_states=$root/apt/states" -o "Dir::Cache=$root/apt/cache" \
        -o "Dir::Etc::SourceList=$root/apt/sources.list" -o "Dir::Etc::SourceParts=$root/apt/none" \
        -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)" "$@"
}

# from_debian SUITE PACKAGE...: with all that they depend on, down to libc.
from_debian() {
    local mirror package keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    need apt-get "on Debian"
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
        awk -v own="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
            '$1 == own && !found++ { print $2 }')
    [ -n "$mirror" ] || fail "apt's sources name no mirror for this release of Debian"
    mkdir -p "$root"/apt/{lists/partial,cache/archives/partial,none}
    touch "$root/apt/status"
    echo "deb [signed-by=$keyring] $mirror $1 main" > "$root/apt/sources.list"
    private_apt update --error-on=any
    private_apt install --yes --download-only --no-install-recommends "${@:2}" > /dev/null
    for package in "$root"/apt/cache/archives/*.deb; do dpkg --extract "$package" "$root"; done
}

register() {
    mkdir -p "$root/vendors"
    echo "$1" > "$root/vendors/$name.icd"
}

rusticl() {
    from_debian "$1" mesa-opencl-icd "${@:2}"
    register "$libs/libRusticlOpenCL.so.1"
    # The folder of libclc is compiled in. This copy reads it through descriptor 9, by a path of the
    # same length.
    sed -i 's#/usr/lib/clc/spirv#/dev/fd/9////spirv#g' "$libs/libRusticlOpenCL.so.1.0.0"
    ln -s "$root"/usr/lib/llvm-*/lib "$root/usr/lib/lib" # where Mesa looks for clang's headers
}

# A newer suite's programs need its own libc.
ocloc() {
    from_debian sid intel-ocloc libigc2 libigdfcl2 # it loads the compiler, but does not depend on it
    local program
    program=$(find "$root/usr/bin" -name 'ocloc*' -type f -print -quit)
    printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
        "$libs/ld-linux-x86-64.so.2" "$libs" "$program" > "$root/ocloc"
    chmod +x "$root/ocloc"
}

unpack() {
    case $name in
    pocl5 | pocl7)
        from_conda_forge "pocl-cpu=${name#pocl}"
        register "$root/lib/libpocl.so"
        ;;
    intel)
        from_conda_forge intel-opencl-rt
        register "$root/lib/intel-ocl-cpu/libintelocl.so"
        ;;
    rusticl25) rusticl trixie ;;
    rusticl)
        rusticl sid mesa-drm-shim
        mkdir -p "$root/usr/lib/clc"
        # Sid's libclc lacks the SPIR-V files that its Mesa opens.
        cp -L "$("$0" rusticl25)"/usr/lib/clc/*.spv "$root/usr/lib/clc"
        ;;
    zink)
        # NVIDIA's Vulkan driver needs the GL loaders.
        rusticl trixie libvulkan1 libegl1 libopengl0 libgl1 libgles2
        "$here/zink/bundle.sh" "$root" "$root/bundle"
        rm -rf "${root:?}"/{etc,usr,var,vendors}
        ;;
    wine)
        need wine "from Debian's wine and wine64"
        mkdir -p "$root"
        WINEPREFIX=$root WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' wine wineboot --init
        WINEPREFIX=$root wineserver --wait
        ;;
    ocloc) ocloc ;;
    nvidia)
        # The front end of driver 575, and the assembler of driver 580.
        from_conda_forge --no-deps 'cuda-compat-impl=575.*' 'cuda-nvcc-tools=13.0.*' \
            'cuda-nvdisasm=13.0.*'
        ;;
    esac
}

[[ $name =~ ^(pocl5|pocl7|intel|rusticl25|rusticl|zink|wine|ocloc|nvidia)$ ]] ||
    fail "it is none of pocl5, pocl7, intel, rusticl25, rusticl, zink, wine, ocloc and nvidia"
# A folder that another version of this script made may lack a package.
complete=$root/complete-$(cksum < "$0" | tr ' ' -)
if [ ! -e "$complete" ]; then
    mkdir -p "$CLGEMM_TEST_CACHE/drivers"
    exec 8> "$root.lock"
    flock 8
    if [ ! -e "$complete" ]; then
        echo "fetch.sh: unpacking $name into $root" >&2
        rm -rf "$root"
        unpack >&2 8>&-
        rm -rf "$root/apt"
        touch "$complete"
    fi
fi
echo "$root"
