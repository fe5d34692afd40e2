"""Times fused attention in PyTorch, which needs an NVIDIA GPU, and compares clgemm with it.

    clgemm bench --file workloads/attention.txt type=f16 --csv > ours.csv
    python3 tools/peers/attention.py workloads/attention.txt type=f16 --ours ours.csv

As in `clgemm bench`, the inputs are random and rotate through more memory than the cache holds,
and the time is the device's: each round replays a CUDA graph, after a rest.
"""

import argparse
import csv
import statistics
from collections.abc import Callable
from pathlib import Path

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

BACKENDS = {"cudnn": SDPBackend.CUDNN_ATTENTION, "flash": SDPBackend.FLASH_ATTENTION}
TYPES = {"f16": torch.float16, "bf16": torch.bfloat16}
DEFAULTS = {"batch": "1", "heads": "1", "causal": "no", "type": "f16"}
WORDS = {*DEFAULTS, "kv_heads", "queries", "keys", "dim"}
ROTATION_BYTES = 160 << 20
ROUNDS, ROUND_MS, MOST_CALLS = 3, 1.5, 256
REST_CYCLES = 5_000_000  # about 2.5 ms

Problem = dict[str, str]
Inputs = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


def parse(text: str) -> Problem:
    problem = DEFAULTS | dict(word.split("=") for word in text.split()[1:])
    problem.setdefault("kv_heads", problem["heads"])
    if unknown := problem.keys() - WORDS:
        raise SystemExit(f"PyTorch is not given {', '.join(sorted(unknown))}, in: {text}")
    if problem["causal"] == "yes" and problem["queries"] != problem["keys"]:
        raise SystemExit(f"PyTorch lines up the first query with the first key, unlike: {text}")
    return problem


def copies_of_inputs(problem: Problem) -> list[Inputs]:
    def draw(heads: str, length: str) -> torch.Tensor:
        shape = [int(problem[word]) for word in ("batch", heads, length, "dim")]
        return torch.randn(shape, dtype=TYPES[problem["type"]], device="cuda")

    copies: list[Inputs] = []
    while not copies or len(copies) * sum(x.nbytes for x in copies[0]) < ROTATION_BYTES:
        copies.append(
            (draw("heads", "queries"), draw("kv_heads", "keys"), draw("kv_heads", "keys"))
        )
    return copies


def milliseconds(work: Callable[[], object]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(REST_CYCLES)  # meanwhile the host queues the rest
    start.record()
    work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def microseconds_of_call(problem: Problem) -> float:
    copies = copies_of_inputs(problem)

    def call(turn: int = 0) -> None:
        scaled_dot_product_attention(
            *copies[turn % len(copies)],
            is_causal=problem["causal"] == "yes",
            enable_gqa=problem["heads"] != problem["kv_heads"],
        )

    call()
    calls = max(min(round(ROUND_MS / milliseconds(call)), MOST_CALLS), 1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for turn in range(calls):
            call(turn)
    graph.replay()
    return 1000 * statistics.median(milliseconds(graph.replay) for _ in range(ROUNDS)) / calls


def read_ours(path: Path | None) -> list[tuple[Problem, float]]:
    rows = csv.DictReader(path.read_text().splitlines() if path else [])
    return [
        (parse(row["problem"]), float(row["microseconds"])) for row in rows if row["microseconds"]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path, help="a problem on each line")
    parser.add_argument("words", nargs="*", help="for all the problems, such as type=bf16")
    parser.add_argument("--vs", choices=BACKENDS, default="cudnn", help="flash is version 2")
    parser.add_argument("--ours", type=Path, metavar="CSV", help="from `clgemm bench --csv`")
    arguments = parser.parse_args()
    ours, ratios = read_ours(arguments.ours), []
    print(f"# {torch.cuda.get_device_name()}, PyTorch {torch.__version__},", end=" ")
    print(f"cuDNN {torch.backends.cudnn.version()}\nproblem,{arguments.vs} us,ratio")
    for line in arguments.file.read_text().splitlines():
        if not line.startswith("attention"):
            continue
        text = " ".join([line, *arguments.words])
        with sdpa_kernel(BACKENDS[arguments.vs]):
            theirs = microseconds_of_call(parse(text))
        own = [theirs / time for problem, time in ours if problem == parse(text)][:1]
        ratios += own
        print(f"{text},{theirs:.2f},{f'{own[0]:.2f}' if own else ''}", flush=True)
    if ratios:
        mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
        print(f"# geometric mean {mean:.2f}, median {median:.2f}, worst {min(ratios):.2f}")


if __name__ == "__main__":
    main()
