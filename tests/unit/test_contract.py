"""The contract between the host and the kernels, as cl/README.md and each file's header state it."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from contract import Contract, File, Survey, leaves_unrolled_loop, preprocessor_errors

ROOT = Path(__file__).resolve().parents[2]
README = "cl/README.md"
# The runtime puts it in front of a finished source.
ADDED_LATER = "cl/parts/target/pocl_builtins.cl"
PROBE = "cl/probe/rates.cl"  # a whole program, made of no parts
CPU = """format 1
device name="a CPU" kind=cpu units=8 max_group=4096 vector_bytes=32 features=f64,denormals
"""

GEMM = "gemm m=1024 n=1024 k=1024"
WEIGHTS = "gemm m=8 n=4096 k=4096 trans=nt type=f16"
CONV = "conv batch=8 in=64 out=64 size=56x56 filter=3x3 pad=1"
ATTENTION = "attention batch=2 heads=8 kv_heads=2 queries=300 keys=512"
# Each with the words of a recipe.
PROBLEMS = [
    *((f"{GEMM} trans=nt type={name}", "") for name in ["f16", "bf16", "f32", "f64", "s8", "e4m3"]),
    (f"{GEMM} trans=nt math=tf32", "order=hilbert"),
    (f"{GEMM} type=f16 math=relaxed", "launches=2"),
    (f"{GEMM} trans=nt math=tf32x3", "order=snake"),
    (f"{GEMM} trans=tn type=f16 batch=2 beta=1 bias=col post=gelu,mul:row", "pack=none"),
    (f"{GEMM} trans=nn type=f16 ldd=1028", "order=linear"),
    (f"{GEMM} type=f16 d_type=u4 d_scale=col d_zero=col round=stochastic", "pack=both"),
    (f"{GEMM} a_sums=yes b_sums=yes", "split=16 finish=step"),
    (f"{GEMM} type=f16", "split=2 finish=last"),
    (f"{GEMM} type=f16", "tile=128x96 warps=2x1 split=4 finish=all"),
    (f"{GEMM} math=atomic", "split=2 finish=atomic"),
    (f"{GEMM} type=u8 d_type=s32 a_zero=tensor b_zero=tensor", ""),
    (f"{GEMM} type=u8 a_scale=row b_scale=col a_zero=row a_zero_type=s32 d_type=f32", ""),
    ("gemm m=64 n=64 k=100000 type=u8 d_type=s32", "split=1"),
    ("gemm m=64 n=64 k=100000 type=f32", "split=1"),
    ("gemm m=1 n=4096 k=4096 trans=nn", ""),
    (WEIGHTS, ""),
    (f"{WEIGHTS} b_type=u4 b_scale=128x1 b_zero=128x1 b_sums=yes", ""),
    (f"{WEIGHTS} n=4095 b_type=u4 b_scale=32x1 b_scale_type=f16", "loop=rings"),
    (f"{WEIGHTS} b_type=e2m1 b_scale=32x1", ""),
    (f"{WEIGHTS} b_type=q4_k", ""),
    (f"{WEIGHTS} b_type=q6_k gate=silu", ""),
    (f"{GEMM} trans=nt type=f16 row_ends=4 a_rows=300 d_rows=2000 gate=silu", ""),
    (f"{WEIGHTS} batch=4 b_index=8 k_order=yes", ""),
    (f"{WEIGHTS} m=1 b_type=q4_k", "loop=skinny"),
    (f"{WEIGHTS} b_type=nf4 b_scale=64x1 b_min=64x1", ""),
    (f"{GEMM} trans=nt type=f16 b_type=q6_k", "convert=b"),
    (f"{GEMM} trans=nt type=f16 b_type=q4_0", "convert=none"),
    (f"{WEIGHTS} b_type=s8 trans=nn", ""),
    (f"{WEIGHTS} b_type=u4 b_scale=32x1 trans=nn", ""),
    (f"{WEIGHTS} type=f32 b_type=u4 b_scale=32x1", ""),
    (f"{GEMM} trans=nn type=f16 b_type=u4 b_scale=128x1 b_zero=128x1", "convert=b"),
    (f"{GEMM} trans=nt type=e4m3 a_scale=1x128 b_scale=128x128", ""),
    (f"{GEMM} trans=nt type=s8 a_scale=1x32 b_scale=32x1 d_type=f16", ""),
    (f"{GEMM} trans=nt type=u8 d_type=s32 a_zero=row b_zero=col b_zero_type=s32", "zeros=sums"),
    (f"{CONV} layout=nhwc type=u8 d_type=s32 a_zero=tensor", "zeros=sums"),
    (f"{CONV} groups=16 layout=nhwc", ""),
    (f"{CONV} groups=16 layout=nhwc pass=weights", ""),
    (f"{CONV} type=f16 layout=nhwc", ""),
    (f"{CONV} type=f16 size=55x55", "loop=specialised channels=last"),
    (f"{GEMM} k=1001 trans=nt type=f16", "loop=specialised pack=both"),
    (f"{CONV} pass=data stride=2", ""),
    (f"{CONV} groups=64 layout=nhwc pass=weights type=f16", ""),
    (f"{CONV} pass=data stride=2 math=atomic", "finish=atomic"),
    ("trsm m=200 n=64 type=f32", ""),
    ("trsm m=200 n=64 type=c64", ""),
    (f"{ATTENTION} dim=64 type=f16", ""),
    (f"{ATTENTION} dim=128 type=bf16 mask=yes sinks=yes softcap=30 log_sum_exp=yes", "split=2"),
    (f"{ATTENTION} dim=64 type=f16 b_type=q8_0 v_type=q4_0 page=16 lengths=yes", "launches=2"),
    (f"{ATTENTION} dim=40 type=e4m3 a_scale=scalar b_scale=1x1x1x40 v_scale=channel", ""),
    *(
        (f"{CONV} groups=64 layout={layout} pass={direction}", "")
        for layout in ("nchw", "nhwc")
        for direction in ("forward", "weights")
    ),
]


def print_sources() -> list[tuple[str, str]]:
    """Each kernel's entry and source."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "cpu")
        profile.write_text(CPU)
        words = [word for problem in PROBLEMS for word in problem]
        output = subprocess.check_output([os.environ["PRINT_SOURCES"], profile, *words], text=True)
    kernels = (kernel.partition("\n") for kernel in output.split("\f")[1:])
    return [(entry, source) for entry, _, source in kernels]


class KernelContract(unittest.TestCase):
    texts: dict[str, str]
    entries: set[str]
    survey: Survey

    @classmethod
    def setUpClass(cls) -> None:
        paths = [*ROOT.glob("cl/**/*.cl"), ROOT / README]
        cls.texts = {path.relative_to(ROOT).as_posix(): path.read_text() for path in paths}
        del cls.texts[ADDED_LATER], cls.texts[PROBE]
        cls.survey = Survey(
            {path: File(text) for path, text in cls.texts.items() if path != README}
        )
        kernels = print_sources()
        cls.entries = {entry for entry, _ in kernels if entry}
        for _, source in kernels:
            cls.survey.add(source)

    def faults_after(self, path: str, old: str, new: str) -> list[str]:
        self.assertIn(old, self.texts[path])
        edited = self.texts[path].replace(old, new, 1)
        if path == README:
            return Contract(self.survey, self.survey.files, edited).faults()
        files = self.survey.files | {path: File(edited)}
        return Contract(self.survey, files, self.texts[README]).faults()

    def test_the_problems_reach_every_file_and_entry(self) -> None:
        self.assertEqual(set().union(*self.survey.combinations), set(self.survey.files))
        catalog = "\n".join(path.read_text() for path in ROOT.glob("catalog/entries/*"))
        self.assertEqual(self.entries, set(re.findall(r"^entry (\S+)", catalog, re.MULTILINE)))

    def test_the_headers_are_true(self) -> None:
        if faults := Contract(self.survey, self.survey.files, self.texts[README]).faults():
            self.fail("\n" + "\n".join(faults))

    def test_no_condition_tests_an_undefined_macro(self) -> None:
        for source in set(self.survey.samples.values()):
            self.assertEqual(preprocessor_errors(os.environ["CC"], source), "")

    def test_no_unrolled_loop_is_left_early(self) -> None:
        """Mesa 25 aborts on one."""
        self.assertTrue(leaves_unrolled_loop("FOR_EACH (i, 2) {\n    if (i) break;\n}\n"))
        leaving = [path for path in self.survey.files if leaves_unrolled_loop(self.texts[path])]
        self.assertEqual(leaving, [])

    def test_an_undefined_macro_is_found(self) -> None:
        source = next(iter(self.survey.samples.values())).replace("#define USES_F64", "#define X")
        self.assertIn("USES_F64", preprocessor_errors(os.environ["CC"], source))

    def test_an_untrue_header_is_found(self) -> None:
        loop, banded = "cl/methods/staged/loop.cl", "cl/parts/schedule/order_banded.cl"
        for path, old, new, fault in [
            (README, "| `SLICES` |", "| |", "SLICES is not described"),
            (README, "| `SLICES` |", "| `SLICES`, `SNAKE` |", "SNAKE is described twice"),
            (README, "| `SLICES` |", "| `SLICES`, `GONE` |", "GONE is described, but the host"),
            (banded, "SNAKE &&", "", "SNAKE is defined, but no file uses it"),
            (banded, "SNAKE &&", "", "SNAKE is in Takes, but"),
            (banded, "SNAKE &&", "SNAKE && B_VECTOR &&", "B_VECTOR is missing from Takes"),
            (loop, "Gives: add_products()", "Gives: nothing", "add_products() is missing from"),
            (loop, "Gives: ", "Gives: gone(), ", "gone() is in Gives, but"),
            (loop, "// Gives:", "//", "lacks Takes or Gives"),
        ]:
            with self.subTest(fault):
                self.assertIn(fault, "\n".join(self.faults_after(path, old, new)))
