#!/bin/bash
# Makes the packages, unpacks them, and uses what they hold.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need pkg-config dpkg-deb dpkg-shlibdeps file

cpack --config "$BUILD_DIR/CPackConfig.cmake" -B "$work/packages"
mkdir tarball
tar -xf packages/clgemm-*.tar.gz -C tarball --strip-components=1
use_tree "$work/tarball"

dpkg-deb --extract packages/clgemm_*.deb debian
[[ $(dpkg-deb --field packages/clgemm_*.deb Depends) == *libopencl* ]] ||
    fail "the package does not depend on an OpenCL loader"
use_tree "$work/debian/usr"
