"""Times grouped products in bf16 with PyTorch's _grouped_mm, which needs a Hopper GPU.

    clgemm bench --file workloads/experts.txt type=bf16
    python3 tools/peers/grouped.py workloads/experts.txt

As in `clgemm bench`, each row falls into a random group, and the time is the device's.
"""

import argparse
import statistics
from pathlib import Path

import torch
from attention import ROUND_MS, ROUNDS, milliseconds


def microseconds_of_call(m: int, n: int, k: int, groups: int) -> float:
    a = torch.rand((m, k), dtype=torch.bfloat16, device="cuda") * 2 - 1
    b = torch.rand((groups, n, k), dtype=torch.bfloat16, device="cuda") * 2 - 1
    rows = torch.bincount(torch.randint(groups, (m,)), minlength=groups)
    ends = rows.cumsum(0).to("cuda", torch.int32)

    def call(times: int = 1) -> None:
        for _ in range(times):
            torch._grouped_mm(a, b.transpose(1, 2), offs=ends)

    call()
    calls = max(round(ROUND_MS / milliseconds(call)), 1)
    times = (milliseconds(lambda: call(calls)) for _ in range(ROUNDS))
    return 1000 * statistics.median(times) / calls


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path, help="a problem on each line")
    torch.manual_seed(1)
    print(f"# {torch.cuda.get_device_name()}, PyTorch {torch.__version__}\nproblem,us")
    for line in parser.parse_args().file.read_text().splitlines():
        if line.startswith("gemm"):
            words = dict(word.split("=") for word in line.split()[1:])
            sizes = (int(words[name]) for name in ("m", "n", "k", "row_ends"))
            print(f"{line},{microseconds_of_call(*sizes):.1f}", flush=True)


if __name__ == "__main__":
    main()
