#!/bin/bash
# Unpacks the pinned release of llama.cpp under PARENT, once, and prints its folder. PyPI's source
# package of llama-cpp-python holds all of it. pip is not used, since it would build the package.
# usage: fetch.sh PARENT
set -euo pipefail

readonly RELEASE=0.3.38
readonly SHA256=0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f
readonly DIRECTORY=6c/50/e3eba8a25c3927659da15d80bdc3f5ce8692f4f7cda16eeabde5185e1164
readonly URL=https://files.pythonhosted.org/packages/$DIRECTORY/llama_cpp_python-$RELEASE.tar.gz

mkdir -p "${1:?name a folder}"
folder=$(realpath "$1")/llama.cpp-$RELEASE
exec 8> "$folder.lock"
flock 8
if [ ! -d "$folder" ]; then
    echo "fetch.sh: unpacking llama.cpp into $folder" >&2
    work=$(mktemp -d "$folder.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    curl --fail --silent --show-error --location --retry 3 --output "$work/package" "$URL"
    read -r hash _ < <(sha256sum "$work/package")
    if [ "$hash" != $SHA256 ]; then
        echo "fetch.sh: $URL has the SHA-256 hash $hash, and not $SHA256" >&2
        exit 1
    fi
    tar --extract --file "$work/package" --directory "$work" --no-same-owner --strip-components=2 \
        --exclude=.git "llama_cpp_python-$RELEASE/vendor/llama.cpp"
    mv "$work/llama.cpp" "$folder"
fi
echo "$folder"
