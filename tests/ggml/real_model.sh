#!/bin/bash
# SmolLM2-135M-Instruct in llama.cpp's programs, against the CPU back end.
# usage: real_model.sh PROGRAMS convert SOURCE      fetches and converts it, into the tests' cache
#        real_model.sh PROGRAMS local FORMAT        perplexity and a chat, on clgemm0
#        real_model.sh PROGRAMS remote FORMAT       the same on two RPC servers
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/support/cache.sh
source "$here/../support/cache.sh"
PATH=$1:$PATH
readonly MODELS=$CLGEMM_TEST_CACHE/ggml/smollm2
readonly CHECKPOINT=HuggingFaceTB/SmolLM2-135M-Instruct
readonly TEXT=/usr/share/common-licenses/GPL-3 # prose that every Debian system has
work=$(mktemp -d)
servers=()
trap '[ ${#servers[@]} = 0 ] || kill "${servers[@]}"; rm -rf "$work"' EXIT

fail() {
    tail --lines=20 "$work"/*.log >&2
    echo "failed: $*" >&2
    exit 1
}

convert() {
    [ ! -e "$MODELS/complete" ] || return 0
    python3 -m venv "$work/python"
    "$work/python/bin/pip" install --quiet --disable-pip-version-check --no-compile \
        huggingface_hub numpy pyyaml requests tqdm
    "$work/python/bin/hf" download --quiet --local-dir "$work/checkpoint" $CHECKPOINT \
        config.json tokenizer.json tokenizer_config.json model.safetensors
    mkdir -p "$MODELS"
    PYTHONPATH=$1/gguf-py "$work/python/bin/python" -B "$here/convert_model.py" "$work/checkpoint" "$MODELS/F16.gguf"
    for format in Q8_0 Q4_K_M; do
        llama-quantize "$MODELS/F16.gguf" "$MODELS/$format.gguf" $format &> "$work/quantize.log" || fail "$format"
    done
    touch "$MODELS/complete"
}

perplexity() {
    llama-perplexity --model "$model" --file "$TEXT" --ctx-size 256 --batch-size 256 --chunks 3 \
        --verbose "$@" &> "$work/perplexity.log" || fail "llama-perplexity $*"
    grep --only-matching --perl-regexp 'Final estimate: PPL = \K[0-9.]+' "$work/perplexity.log"
}

# check SPLITS OPTION...
check() {
    local expected got answer
    expected=$(perplexity --device none)
    got=$(perplexity "${@:2}")
    echo "perplexity: $got, and $expected on the CPU back end"
    awk "BEGIN { exit !($got > 0.99 * $expected && $got < 1.01 * $expected) }" || fail "they differ by over 1%"
    # One split looks up the tokens' embeddings, which llama.cpp keeps on the host.
    grep --quiet "graph: .* splits = $1," "$work/perplexity.log" || fail "some nodes ran on the CPU"

    answer=$(llama-completion --model "$model" --ctx-size 512 --conversation --single-turn --temp 0 \
        --predict 24 --no-display-prompt --prompt "What is the capital of France?" --verbose "${@:2}" \
        2> "$work/chat.log" < /dev/null) || fail "llama-completion ${*:2}"
    echo "chat: $answer"
    [[ $answer == *Paris* ]] || fail "that is not the answer"
}

# Adds a server on a free port of the loopback address to `endpoints`.
start_server() {
    local port log=$work/server${#servers[@]}.log
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    stdbuf --output=L ggml-rpc-server --host 127.0.0.1 --port "$port" --device clgemm0 &> "$log" &
    servers+=($!)
    endpoints+=${endpoints:+,}127.0.0.1:$port
    until (: <> "/dev/tcp/127.0.0.1/$port") 2> /dev/null; do
        kill -0 "${servers[-1]}" || fail "the server did not start"
        sleep 0.2
    done
}

model=$MODELS/$3.gguf
case $2 in
convert) convert "$3" ;;
local)
    check 2 --device clgemm0
    [ "$(grep --count 'clgemm0: compiled' "$work/chat.log")" = 1 ] || fail "something compiled after the warm-up"
    ;;
remote)
    endpoints=""
    start_server
    start_server
    unset GGML_BACKEND_PATH
    check 3 --rpc "$endpoints"
    for log in "$work"/server?.log; do grep --quiet 'clgemm0: the graph takes' "$log" || fail "a server was idle"; done
    ;;
*) echo "unknown word '$2'" >&2 && exit 2 ;;
esac
