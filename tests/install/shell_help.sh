#!/bin/bash
# The man page and the completions agree with the program.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
need man
# shellcheck source=packaging/completion.bash
source "$SOURCE_DIR/packaging/completion.bash"
clgemm=$BUILD_DIR/clgemm

complete_words() {
    COMP_WORDS=(clgemm "$@") COMP_CWORD=$#
    _clgemm "$clgemm"
    echo "${COMPREPLY[*]}"
}

expect() {
    local wanted=$1
    shift
    [ "$(complete_words "$@")" = "$wanted" ] || fail "'$*' completes to '$(complete_words "$@")'"
}

expect explain expl
expect --profile explain --prof
expect nvidia-h100 explain --profile nvidia-h1
operations="gemm conv attention einsum gemmt syrk herk syr2k her2k symm hemm trmm trsm"
expect "$operations" run ""
expect "$operations" source ""
expect "list clear warm" cache ""
expect conv cache warm c
expect kv_heads= run attention kv
expect "n t c" run trsm trans =
expect "q4_0 q4_1 q4_k" run gemm b_type = q4
expect trans= run gemm tra
expect dilation= run conv dil
expect "nchw nhwc" run conv layout =
expect bf16 run gemm b_type = b
expect "leaky_relu" run gemm post = l
expect "gelu gelu_tanh" run gemm post = g
expect "" run gemm a = ""
expect "" run --file ""

# Whatever is offered, the program accepts.
accepts() {
    "$clgemm" explain --profile nvidia-h100 "$@" > /dev/null || fail "the program refuses '$*'"
}
# Block formats, e8m0, nf4 and the complex types are not for every tensor.
for type in $(complete_words run gemm type =); do
    case $type in
    e8m0) words=(b_scale=32x1 "b_scale_type=$type") ;;
    c64 | c128) words=("type=$type") ;;
    *q[0-9]* | mxfp4 | nf4) words=("b_type=$type") ;;
    *) words=("d_type=$type") ;;
    esac
    accepts gemm m=8 n=8 k=256 trans=nt "${words[@]}"
done
for key in side uplo trans diag; do
    for value in $(complete_words run trmm $key =); do accepts trmm m=8 n=8 "$key=$value"; done
done
for key in trans order math round post gate; do
    for value in $(complete_words run gemm $key =); do accepts gemm m=8 n=8 k=8 "$key=$value"; done
done
for key in layout pass; do
    for value in $(complete_words run conv $key =); do
        accepts conv in=1 out=1 size=4x4 filter=1x1 "$key=$value"
    done
done

MANWIDTH=120 man --warnings --local-file "$BUILD_DIR/package/clgemm.1" > page 2> warnings
[ ! -s warnings ] || fail "$(cat warnings)"
for command in $(_clgemm_commands "$clgemm"); do
    for word in "clgemm $command" $(complete_words "$command" - | sed 's/--help//'); do
        grep -qF -e "$word" page || fail "the man page lacks $word"
    done
done
