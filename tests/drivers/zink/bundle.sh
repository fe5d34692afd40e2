#!/bin/bash
# Packs what Rusticl needs to run over Zink into a folder that can be copied to a machine with a GPU.
# usage: bundle.sh MESA BUNDLE, where fetch.sh has unpacked Debian 13's packages into MESA
set -euo pipefail
mesa=$1 bundle=$2
from=$mesa/usr/lib/x86_64-linux-gnu tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
libs=$tree/usr/lib/x86_64-linux-gnu headers=$tree/usr/lib/lib/clang/19/include
mkdir -p "$bundle" "$libs" "$headers" "$tree/clc"

# These two are most of the size, and their packages have them compressed already.
for package in libllvm19 libclang-cpp19; do
    ar p "$mesa/apt/cache/archives/${package}"_*.deb data.tar.xz > "$bundle/$package.tar.xz"
done
for library in RusticlOpenCL.so.1 LLVMSPIRVLib.so.19.1 z.so.1 zstd.so.1 drm.so.2 drm_amdgpu.so.1 \
    expat.so.1 elf.so.1 ffi.so.8 edit.so.2 xml2.so.2 tinfo.so.6 bsd.so.0 lzma.so.5 md.so.0 \
    vulkan.so.1 OpenCL.so.1 EGL.so.1 GLdispatch.so.0 OpenGL.so.0 GL.so.1 GLX.so.0 GLESv2.so.2; do
    cp -L "$from/lib$library" "$libs"
done
# LLVM links Z3, of 8 MiB, for its static analyser alone.
nm -D -u "$from/libLLVM.so.19.1" | awk '/Z3_/ { print "void " $2 "(void) { __builtin_trap(); }" }' |
    cc -x c -shared -fPIC -Wl,-soname,libz3.so.4 -o "$libs/libz3.so.4" -
cp -L "$mesa/usr/lib/clc/spirv64-mesa3d-.spv" "$tree/clc"
cp "$mesa"/usr/lib/llvm-19/lib/clang/19/include/opencl-c*.h "$headers"
tar -C "$tree" -c . | xz -2 > "$bundle/mesa.tar.xz"
cp "$(dirname "$0")/run.sh" "$bundle/run"
