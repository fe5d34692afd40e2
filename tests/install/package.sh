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

# A package that is built against this one must accept later releases.
mkdir -p dependent/debian
touch dependent/debian/control
dpkg-deb --control packages/clgemm_*.deb control
depends=$(cd dependent && dpkg-shlibdeps -O -L../control/shlibs --ignore-missing-info \
    -l"$work/debian/usr/$LIBDIR" ../with_pkg_config)
[[ $depends == *"clgemm (>= "* ]] || fail "a dependent package gets $depends"
