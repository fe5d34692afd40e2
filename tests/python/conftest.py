"""The settings and fixtures of all the package's tests."""

import os
from typing import Any

import pyopencl as cl
import pytest
from hypothesis import HealthCheck, Phase, settings

import clgemm

# Nearly every example compiles a kernel, so there are few, and shrinking is left to the sweep.
settings.register_profile(
    "quick",
    max_examples=3,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],
)
settings.register_profile("full", settings.get_profile("quick"), max_examples=40, phases=Phase)
settings.load_profile("quick")

if "CLGEMM_TEST_DEVICE" in os.environ:
    os.environ["CLGEMM_DEVICE"] = os.environ["CLGEMM_TEST_DEVICE"]


@pytest.fixture(scope="session")
def context() -> Any:
    """The tests' own, on the default device. On Intel's CPU runtime, a queue does not keep it."""
    return cl.Context([cl.Device.from_int_ptr(clgemm.default_device().int_ptr)])


@pytest.fixture(scope="session")
def queue(context: Any) -> Any:
    """An in-order queue."""
    return cl.CommandQueue(context)
