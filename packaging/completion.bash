# shellcheck shell=bash
# Bash completion for clgemm. Commands, options, types and post-ops come from the program's own help.

_clgemm_commands() {
    "$1" --help 2> /dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# The words of the help's list $2, less their optional parts and those that need parameters.
_clgemm_listed() {
    "$1" --help 2> /dev/null | sed -n "/^$2:/,/^\$/s/^  //p" | sed 's/\[[^]]*]//g; s/[^ ]*:[^ ]*//g'
}

# A line for each option of command $2: its name, then what the help calls its value.
_clgemm_options() {
    "$1" "$2" --help 2> /dev/null | sed -n '/^Options:/,$s/^  \(-[^ ]* [^ ]*\).*/\1/p'
}

_clgemm_problem_words() {
    local shared="type= a_type= b_type= d_type= math= alpha= beta= bias= post= batch= round="
    local lesser="c= a_scale= a_zero= b_scale= b_zero= d_scale= d_zero= b_sums="
    local blas="uplo= order= lda= ldb= ldc= batch= type= math= alpha= a="
    case " $* " in
    *" gemm "*)
        echo "m= n= k= trans= order= lda= ldb= ldc= ldd= a= b= a_sums= a_min= b_min= gate="
        echo "row_ends= b_index= a_rows= d_rows= k_order= $shared $lesser"
        ;;
    *" conv "*)
        echo "in= out= size= filter= stride= pad= pad_end= dilation= groups= layout= pass="
        echo "filter_layout= x= w= dy= $shared $lesser"
        ;;
    *" einsum "*) echo "expr= sizes= a= b= c= ${shared/batch=/}" ;;
    *" attention "*)
        echo "batch= heads= kv_heads= queries= keys= dim= value_dim= causal= window= scale= softcap="
        echo "layout= page= mask= sinks= lengths= pages= log_sum_exp= q= k= v= type= math="
        ;;
    *" syrk "* | *" herk "*) echo "n= k= trans= beta= c= $blas" ;;
    *" gemmt "* | *" syr2k "* | *" her2k "*) echo "n= k= trans= beta= b= c= $blas" ;;
    *" symm "* | *" hemm "*) echo "m= n= side= beta= b= c= $blas" ;;
    *" trmm "* | *" trsm "*) echo "m= n= side= trans= diag= b= $blas" ;;
    *) echo gemm conv attention einsum gemmt syrk herk syr2k her2k symm hemm trmm trsm ;;
    esac
}

# Where this gives nothing, the shell offers file names.
_clgemm_values() {
    case $1 in
    type | *_type) _clgemm_listed "$2" Types ;;
    trans) if [[ " ${COMP_WORDS[*]} " == *" gemm"* ]]; then echo nn nt tn tt; else echo n t c; fi ;;
    side) echo left right ;;
    uplo) echo lower upper ;;
    diag) echo unit non_unit ;;
    causal) echo yes no ;;
    gate) echo silu gelu gelu_tanh relu ;;
    order) echo row col ;;
    layout) if [[ " ${COMP_WORDS[*]} " == *" attention "* ]]; then echo bhld blhd; else echo nchw nhwc; fi ;;
    filter_layout) echo oihw ohwi hwio ;;
    pass) echo forward data weights ;;
    math) echo strict tf32 bf16 f16 tf32x3 relaxed atomic ;;
    round) echo nearest stochastic ;;
    post) _clgemm_listed "$2" Post-ops ;;
    --vs) echo cublas cudnn clblast openblas clgemm ;;
    --clock) echo device host ;;
    --device) echo gpu cpu ;;
    --profile) "$2" devices --profiles 2> /dev/null ;;
    esac
}

# Bash splits key=value into three words.
_clgemm_candidates() {
    local program=$1 current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then
        _clgemm_commands "$program"
        echo --help --version
        return
    fi
    local options
    options=$(_clgemm_options "$program" "${COMP_WORDS[1]}")
    if [[ $current == = ]]; then
        _clgemm_values "$previous" "$program"
    elif [[ $previous == = ]]; then
        _clgemm_values "${COMP_WORDS[COMP_CWORD - 2]}" "$program"
    elif [[ $'\n'$options == *$'\n'"$previous "[![:space:]]* ]]; then
        _clgemm_values "$previous" "$program"
    elif [[ $current == -* ]]; then
        cut -d' ' -f1 <<< "$options"
        echo --help
    elif [[ ${COMP_WORDS[1]} == cache && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" warm "* ]]; then
        echo list clear warm
    elif [[ $options == *--file* || ${COMP_WORDS[1]} == source ]]; then
        _clgemm_problem_words "${COMP_WORDS[@]:1:COMP_CWORD-1}"
    fi
}

_clgemm() {
    local current=${COMP_WORDS[COMP_CWORD]}
    mapfile -t COMPREPLY < <(compgen -W "$(_clgemm_candidates "$1")" -- "${current#=}")
    if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2> /dev/null || true; fi
}

complete -o default -F _clgemm clgemm
