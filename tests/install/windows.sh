#!/bin/bash
# Uses the tree that `toolchain.sh mingw` left, under Wine, as a user of Windows would.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need wine x86_64-w64-mingw32-objdump
export LC_ALL=C.UTF-8 # how Wine spells names on the disk
cp -r "$BUILD_DIR/windows/bin" "$BUILD_DIR/windows-example.exe" .
mv windows-example.exe bin/example.exe

windows() { "$SOURCE_DIR/tests/drivers/run.sh" wine "bin/$1.exe" "${@:2}" | tr -d '\r'; }

! x86_64-w64-mingw32-objdump -p bin/* | grep 'DLL Name' |
    grep -viE ': (kernel32|msvcrt|opencl|libclgemm|libclgemm_clblast)\.dll' || fail "the tree needs another DLL"

# Through the library, and through the program's own reading and writing.
windows clgemm devices --profile nvidia-t4 -o 显卡.txt
[ -s 显卡.txt ] || fail "a file named in Chinese was not written"
echo 'gemm m=64 n=64 k=64' > 形状.txt
windows clgemm explain --profile 显卡.txt --file 形状.txt | grep recipe

[ "$(windows clblast_user)" = right ] || fail "the drop-in DLL gave wrong results"

before=$(ls)
for device in NUL nul; do
    windows clgemm source gemm m=8 n=8 k=8 --profile nvidia-t4 -o "$device"
done
[ "$(ls)" = "$before" ] || fail "writing to NUL left a file"

# The example has no manifest, so its code page is not UTF-8.
folder="Z:${work//\//\\}\\缓存\\nested\\deeper\\"
CLGEMM_CACHE_DIR=$folder expect_gemm windows example
entries=(缓存/nested/deeper/*.bin)
[ -f "${entries[0]}" ] || fail "nothing was cached"
CLGEMM_CACHE_DIR=$folder windows clgemm cache clear
[ ! -e "${entries[0]}" ] || fail "the cache was not cleared"
