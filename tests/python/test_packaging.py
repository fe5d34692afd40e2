"""Installs the package into fresh environments outside the checkout, as its users do."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.full
ROOT = Path(__file__).parents[2]
PROGRAM = """
import importlib.metadata, numpy as np, clgemm
assert clgemm.__version__ == importlib.metadata.version("clgemm")
a = np.random.default_rng(1).standard_normal((16, 16), np.float32)
assert abs(clgemm.matmul(a, a) - a @ a).max() < 1e-4
print(clgemm.__file__, clgemm.default_device().driver)
"""
WITH_PYOPENCL = """
import pyopencl as cl, pyopencl.array, pyopencl.tools
context = cl.Context([cl.Device.from_int_ptr(clgemm.default_device().int_ptr)])
queue = cl.CommandQueue(context)
moved = cl.array.to_device(queue, a, allocator=cl.tools.SVMAllocator(context, queue=queue))
assert abs(clgemm.matmul(moved[::-1], moved).get() - a[::-1] @ a).max() < 1e-4
"""
# Only the first build need be optimised.
QUICKLY = {"SKBUILD_CMAKE_BUILD_TYPE": "None"}


def run(*command: object, cwd: Path, **variables: str) -> str:
    inherited = {
        k: v for k, v in os.environ.items() if not re.match("PYTHON|PYOPENCL|CLGEMM_LIB", k)
    }
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=inherited | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A repository with the files of this one, as they are now."""
    folder = tmp_path_factory.mktemp("checkout")
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).exists(), names.splitlines()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "All"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def bare(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    """An environment in which the system's headers of OpenCL and xxHash are errors."""
    folder = tmp_path_factory.mktemp("headers")
    (folder / "CL").mkdir()
    for name in ("CL/cl.h", "CL/cl_ext.h", "CL/cl_platform.h", "xxhash.h"):
        (folder / name).write_text("#error the system's header\n")
    return {"C_INCLUDE_PATH": str(folder)}


@pytest.fixture(scope="module")
def wheel(checkout: Path, bare: dict[str, str], tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", checkout, cwd=folder, **bare)
    (made,) = folder.iterdir()
    return made


def install(folder: Path, requirement: object, **variables: str) -> Path:
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    pip = sys.executable, "-m", "pip", "--python", "env/bin/python"
    run(*pip, "install", "--no-compile", requirement, cwd=folder, **variables)
    return folder / "env/bin"


def check(programs: Path, more: str = "", **variables: str) -> str:
    folder = programs.parents[1]
    output = run(programs / "python", "-c", PROGRAM + more, cwd=folder, **variables)
    assert output.startswith(str(folder))
    words = "run", "gemm", "m=16", "n=16", "k=16"
    assert "passed" in run(programs / "clgemm", *words, cwd=folder, **variables)
    return output


def test_wheel(wheel: Path, tmp_path: Path) -> None:
    assert "-py3-none-" in wheel.name
    check(install(tmp_path, wheel))
    (library,) = tmp_path.glob("env/lib/*/site-packages/clgemm/libclgemm.so")
    (loader,) = re.findall(r"libOpenCL\S* => (\S+)", run("ldd", library, cwd=tmp_path))
    assert Path(loader).parent == library.parent


def test_extras_on_a_system_with_no_driver(wheel: Path, tmp_path: Path) -> None:
    (tmp_path / "vendors").mkdir()
    programs = install(tmp_path, f"{wheel}[cpu,pyopencl]")
    private = {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    check(programs, WITH_PYOPENCL, **private)
    # The checkout's own tests, on the driver that pip installed.
    ours = {name: os.environ[name] for name in ("PYTHONPATH", "CLGEMM_LIBRARY")}
    (tmp_path / "vendors/intel.icd").write_text(f"{tmp_path}/env/lib/libintelocl.so\n")
    run(sys.executable, "-m", "pytest", "-m", "not full", cwd=ROOT, **private, **ours)


def test_source_package(checkout: Path, bare: dict[str, str], tmp_path: Path) -> None:
    run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, checkout, cwd=tmp_path)
    (archive,) = tmp_path.glob("*.tar.gz")
    check(install(tmp_path, archive, **bare, **QUICKLY))


def test_git_url(checkout: Path, bare: dict[str, str], tmp_path: Path) -> None:
    check(install(tmp_path, f"git+{checkout.as_uri()}", **bare, **QUICKLY))
