#!/bin/bash
# Runs a program on Rusticl over Zink, from the bundle beside this file. It needs glibc 2.38.
set -euo pipefail
bundle=$(dirname "$(realpath "$0")")
root=$bundle/unpacked libs=$bundle/unpacked/usr/lib/x86_64-linux-gnu

exec 8< "$bundle"
flock 8
if [ ! -e "$root/vendors" ]; then
    mkdir -p "$root"
    for archive in "$bundle"/*.tar.xz; do tar -C "$root" -xf "$archive" --exclude=./usr/share; done
    mkdir "$root/vendors" && echo libRusticlOpenCL.so.1 > "$root/vendors/rusticl.icd"
fi
exec 8<&-

# A container may keep NVIDIA's manifests where the loaders do not look.
for manifest in /usr/local/*/share/vulkan/icd.d/nvidia_icd.json; do
    [ ! -e "$manifest" ] || export VK_DRIVER_FILES=$manifest \
        __EGL_VENDOR_LIBRARY_FILENAMES=${manifest%/vulkan/*}/glvnd/egl_vendor.d/10_nvidia.json
done
# Zink is reached through the software loader, which needs no /dev/dri.
export OCL_ICD_VENDORS=$root/vendors RUSTICL_ENABLE=llvmpipe GALLIUM_DRIVER=zink RUSTICL_DEVICE_TYPE=gpu
export LD_LIBRARY_PATH=$libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
unset OCL_ICD_FILENAMES
exec "$@" 9< "$root/clc"
