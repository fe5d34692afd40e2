#!/bin/bash
# Builds clgemm inside another project. usage: subproject.sh add_subdirectory|FetchContent
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need git
method=$1

# With no tools, tests or examples in the copy, a build that wanted them would fail.
mkdir copy
cp -r "$SOURCE_DIR"/{CMakeLists.txt,catalog,cl,cmake,include,src} copy
git -C copy init --quiet --initial-branch=main
git -C copy add .
git -C copy -c user.name=test -c user.email=test@example.com commit --quiet --message=copy
use_through_cmake "$method" -DSOURCE="$work/copy"

! grep -E '^(CMAKE_CXX_COMPILER:|CMAKE_BUILD_TYPE:.*=.)' "$method/CMakeCache.txt" ||
    fail "clgemm changed its parent's settings"
cmake --install "$method" --prefix "$work/parent"
[ ! -e parent ] || fail "clgemm installed itself with its parent"

# Kernels and catalog are inside the library.
rm -rf copy "$method/_deps/clgemm-src"
expect_gemm "$method/static"
