# shellcheck shell=bash
# The folder that keeps what tests fetch, compile or prove. Every checkout shares it.
export CLGEMM_TEST_CACHE=${CLGEMM_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/clgemm-tests}
[[ $CLGEMM_TEST_CACHE == /* ]] || CLGEMM_TEST_CACHE=$PWD/$CLGEMM_TEST_CACHE
