"""Two local Dask workers."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from arrays import assert_close, normal, wide

import clgemm

pytestmark = pytest.mark.full
EXAMPLE = Path(__file__).parents[2] / "python/examples/dask_matmul.py"


def test_example() -> None:
    command = [sys.executable, str(EXAMPLE), "--size", "500", "--chunk", "200"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert len(set(re.findall(r"process (\d+)", output))) == 2
    assert 0 < float(output.split()[-1]) < 1e-5


def test_each_worker_takes_functions_weights_and_plans() -> None:
    from distributed import Client, LocalCluster

    x, array = normal(3, 64), normal(16, 64)
    weight = clgemm.Weight(array)
    plan = clgemm.plan(clgemm.linear, x, weight)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        processes = client.run(os.getpid)
        assert len({os.getpid(), *processes.values()}) == 3
        for worker in processes:
            for call in ((clgemm.linear, x, weight), (plan, x)):
                result = client.submit(*call, workers=[worker], pure=False).result()
                assert_close(result, wide(x) @ array.T)
