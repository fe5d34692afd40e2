"""`clgemm run einsum` against NumPy's einsum."""

import re
import subprocess

import numpy as np
from harness import COMMAND, FAILURE, USAGE, ProgramTest

SIZES = {"a": 5, "b": 3, "c": 12, "d": 8, "e": 7, "f": 16, "g": 2}
# No two indices nest in every tensor, so each axis counts through several dimensions. The others
# add a diagonal, indices that one input alone sums, a batch of two indices, and narrow groups.
EXPRESSIONS = [
    "gaebcf,cdgf:bdeag",
    "abcd,dfce:afbe",
    "aebed,gcf:bfca",
    "cbfe,fec:ecb",
    "bafc,fc:abc",
]


class Contractions(ProgramTest):
    def check(self, expression: str, words: str = "", dtype: type = np.float32) -> None:
        terms = expression.split(":")[0].split(",")
        a, b = (self.normal(*(SIZES[letter] for letter in term), dtype=dtype) for term in terms)
        wanted = np.einsum(expression.replace(":", "->"), a.astype(float), b.astype(float))
        self.assert_close(
            self.compute(f"einsum expr={expression} {words}", a=a, b=b), wanted, dtype
        )

    def takes(self, expression: str, recipe: str, dtype: type) -> bool:
        sizes = ",".join(f"{each}:{size}" for each, size in SIZES.items() if each in expression)
        words = f"expr={expression}", f"sizes={sizes}", f"type={np.dtype(dtype).name}"
        command = [*COMMAND, "explain", "einsum", *words, "--recipe", recipe]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


class Program(Contractions):
    def test_implicit_result_and_broadcasting(self) -> None:
        a, b, bias = self.normal(5, 1, 4), self.normal(4, 3, 6), self.normal(5)
        got = self.compute("einsum expr=zjk,kjy post=relu", a=a, b=b, bias=bias)
        self.assert_close(got, np.maximum(np.einsum("zjk,kjy", a, b) + bias, 0))

    def test_scales_follow_their_input(self) -> None:
        a, b = self.normal(5, 3, 4), self.whole(-128, 127, 4, 6, 3, dtype=np.int8)
        scale = self.normal(6, 3)
        got = self.compute("einsum expr=ijk,klj->li", a=a, b=b, b_scale=scale)
        self.assert_close(got, np.einsum("ijk,klj->li", a.astype(float), b * scale))

    def test_random_data(self) -> None:
        output = self.clgemm("run", "einsum", "expr=abcd,dbe:eac", "sizes=a:3,b:4,c:5,d:6,e:7")
        self.assertIn("passed: 105 of 105", output)

    def test_refusals(self) -> None:
        a = self.normal(3, 4)
        self.refuses(USAGE, "expr= is missing", "einsum", a=a, b=a)
        self.refuses(USAGE, "which neither input has", "einsum expr=ij,kj:z", a=a, b=a)
        self.refuses(USAGE, "shapes come from the files", "einsum expr=ij,ij sizes=i:3", a=a, b=a)
        self.refuses(FAILURE, "index j has size 3 in b, but 4", "einsum expr=ij,jk", a=a, b=a)
        self.refuses(FAILURE, "a has 2 dimensions", "einsum expr=ijk,jk", a=a, b=a)


class Methods(Contractions):
    def test_each_portable_method(self) -> None:
        methods = {"staged": 0, "blocked": 1, "skinny": 2, "plain": 2, "channelwise": 4}
        for method, index in methods.items():
            with self.subTest(method):
                self.check(EXPRESSIONS[index], f"--recipe loop={method}")

    def test_the_selector_s_choice(self) -> None:
        self.check(EXPRESSIONS[0])


class Entries(Contractions):
    def test_each_entry(self) -> None:
        table = self.clgemm("explain", "--all", "gemm", "m=8", "n=8", "k=8")
        entries = sorted(set(re.findall(r"^ +(?:\d+ +)?([a-z][\w-]*) ", table, re.MULTILINE)))
        ran = 0
        for turn, entry in enumerate(entries):
            dtype = np.float16 if turn % 3 == 0 else np.float32
            first = turn % len(EXPRESSIONS)
            for expression in EXPRESSIONS[first:] + EXPRESSIONS[:first]:
                if self.takes(expression, f"entry={entry}", dtype):
                    with self.subTest(entry=entry, expression=expression):
                        self.check(expression, f"--recipe entry={entry}", dtype)
                    ran += 1
                    break
        self.assertGreater(ran, 15)
