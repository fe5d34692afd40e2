"""Multiplies two arrays in chunks on a Dask cluster. Each worker keeps its own OpenCL context.

usage: python dask_matmul.py [--scheduler ADDRESS] [--size N] [--chunk N]
"""

import argparse
import os
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import clgemm


def multiply_chunks(a: Any, b: Any) -> Any:
    """Runs on a worker, on the default device there. It keeps the summed axis, with size 1."""
    return clgemm.matmul(a, b)[:, None, :]


def matmul(a: Any, b: Any) -> Any:
    """The product of two Dask matrices: one task for each pair of chunks, and a tree of sums."""
    meta = np.empty((0, 0, 0), np.result_type(a.dtype, b.dtype))
    terms = da.blockwise(
        multiply_chunks, "ikj", a, "ik", b, "kj", adjust_chunks={"k": 1}, meta=meta
    )
    return terms.sum(axis=1)


def describe_worker() -> str:
    return f"process {os.getpid()} on {clgemm.default_device().name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scheduler", help="its address; by default, two local workers start")
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--chunk", type=int, default=1024)
    options = parser.parse_args()
    cluster = options.scheduler or LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with Client(cluster) as client:
        for worker, description in client.run(describe_worker).items():
            print(f"worker {worker}: {description}")
        random = da.random.default_rng(1)
        shape = options.size, options.size
        a, b = (random.standard_normal(shape, options.chunk).astype(np.float32) for _ in range(2))
        wanted = a.astype(np.float64) @ b
        error = (abs(matmul(a, b) - wanted).max() / abs(wanted).max()).compute()
        print(f"relative error {error:.1e}")
    if not options.scheduler:
        cluster.close()


if __name__ == "__main__":
    main()
