"""Calls libclgemm_blas's routines through ctypes, and compares them with NumPy.

The library reads its settings once, so the tests run this as a program:
routines.py variations LETTERS | routines.py failures | routines.py threads | routines.py fork
"""

import ctypes
import itertools
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
LIBRARY = ctypes.CDLL(os.environ["CLGEMM_BLAS_LIBRARY"])
DTYPES: dict[str, Any] = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
M, N, K = 70, 45, 66  # three tiles of 32, or two, with a short last one


class Case(NamedTuple):
    letter: str
    routine: str
    options: str  # the letters, in the order of the routine's arguments


def cases(letter: str) -> Iterator[Case]:
    options = {"gemm": ["NTC"] * 2, "symm": ["LR", "UL"], "syrk": ["UL", "NT"]}
    options |= {"syr2k": ["UL", "NT"], "trmm": ["LR", "UL", "NTC", "NU"]}
    options["trsm"] = options["trmm"]
    if letter in "cz":
        options |= {"hemm": ["LR", "UL"], "herk": ["UL", "NC"], "her2k": ["UL", "NC"]}
    for routine, choices in options.items():
        for chosen in itertools.product(*choices):
            yield Case(letter, routine, "".join(chosen))


def transposed(matrix: Array, letter: str) -> Array:
    return {"N": matrix, "T": matrix.T, "C": matrix.conj().T}[letter]


def half(matrix: Array, uplo: str, gap: int = 0) -> Array:
    return np.triu(matrix, gap) if uplo == "U" else np.tril(matrix, -gap)


class Trial:
    """Matrices lie in larger arrays of NaN, and so does the half that a routine must leave alone."""

    def __init__(self, case: Case) -> None:
        self.case, self.dtype = case, DTYPES[case.letter]
        self.random = np.random.default_rng(1)
        self.mirror = "C" if case.routine.startswith("he") else "T"
        self.alpha = self.scalar(0.75 - 0.5j, case.routine == "herk")
        self.beta = self.scalar(-1.25 + 2j, case.routine.startswith("her"))

    def scalar(self, value: complex, is_real: bool) -> Array:
        return np.array(value.real if is_real or self.case.letter in "sd" else value, self.dtype)

    def draw(self, rows: int, cols: int) -> Array:
        parts = self.random.uniform(-1, 1, (2, rows, cols))
        values = parts[0] if self.case.letter in "sd" else parts[0] + 1j * parts[1]
        return np.asarray(values, self.dtype)

    def store(self, values: Array, uplo: str = "") -> Array:
        whole = np.full((len(values) + 3, values.shape[1]), np.nan, self.dtype, order="F")
        is_used = half(np.ones(values.shape, bool), uplo) if uplo else True
        np.copyto(whole[: len(values)], values, where=is_used, casting="same_kind")
        return whole

    def call(self, sizes: list[int], inputs: list[Array], output: Array, wanted: Array) -> None:
        def matrix(array: Array) -> list[Any]:
            return [ctypes.c_void_p(array.ctypes.data), ctypes.byref(ctypes.c_int(len(array)))]

        arguments: list[Any] = [letter.encode() for letter in self.case.options]
        arguments += [ctypes.byref(ctypes.c_int(size)) for size in sizes]
        arguments += [self.alpha.tobytes(), *itertools.chain(*map(matrix, inputs))]
        if not self.case.routine.startswith("tr"):
            arguments.append(self.beta.tobytes())
        getattr(LIBRARY, f"{self.case.letter}{self.case.routine}_")(*arguments, *matrix(output))
        margin = 300 * float(np.finfo(self.dtype).eps)
        np.testing.assert_allclose(output, wanted, rtol=0, atol=margin, err_msg=str(self.case))

    def gemm(self) -> None:
        a, b, c = self.draw(M, K), self.draw(K, N), self.draw(M, N)
        inputs = [self.store(transposed(x, t)) for x, t in zip((a, b), self.case.options)]
        wanted = self.store(self.alpha * a @ b + self.beta * c)
        self.call([M, N, K], inputs, self.store(c), wanted)

    def update(self) -> None:
        uplo, trans = self.case.options[0], self.case.options[1]
        factors = [self.draw(M, K) for _ in range(2 if "2" in self.case.routine else 1)]
        c = self.draw(M, M)
        product = self.alpha * factors[0] @ transposed(factors[-1], self.mirror)
        if len(factors) == 2:
            product = product + transposed(product, self.mirror)
        wanted = product + self.beta * c
        if self.mirror == "C":
            np.fill_diagonal(wanted, wanted.diagonal().real)
        inputs = [self.store(transposed(factor, trans)) for factor in factors]
        self.call([M, K], inputs, self.store(c, uplo), self.store(wanted, uplo))

    def symmetric(self) -> None:
        is_left, uplo = self.case.options[0] == "L", self.case.options[1]
        a, b, c = self.draw(*[M if is_left else K] * 2), self.draw(M, K), self.draw(M, K)
        a = a + transposed(a, self.mirror)
        wanted = self.store(self.alpha * (a @ b if is_left else b @ a) + self.beta * c)
        self.call([M, K], [self.store(a, uplo), self.store(b)], self.store(c), wanted)

    def triangular(self) -> None:
        side, uplo, trans, diag = tuple(self.case.options)
        order = M if side == "L" else K
        stored = self.draw(order, order) / 16 + 2 * np.eye(order, dtype=self.dtype)
        a = half(stored, uplo, 1) + np.eye(order) if diag == "U" else half(stored, uplo)
        a, b = transposed(a, trans), self.draw(M, K)
        if self.case.routine == "trsm":
            a = np.linalg.inv(a.astype(np.result_type(a, np.float64)))
        wanted = self.store(self.alpha * (a @ b if side == "L" else b @ a))
        self.call([M, K], [self.store(stored, uplo)], self.store(b), wanted)


def check(case: Case) -> None:
    trial = Trial(case)
    if case.routine == "gemm":
        trial.gemm()
    elif case.routine.endswith("k"):
        trial.update()
    elif case.routine.startswith("tr"):
        trial.triangular()
    else:
        trial.symmetric()


def check_failures() -> None:
    """Each OpenCL call fails in turn. A call that succeeds in between keeps the device in use."""
    saboteur = ctypes.CDLL(None)
    for routine, options in (("gemm", "NC"), ("trsm", "LUNN"), ("trmm", "RLCU"), ("herk", "UN")):
        case = Case("c", routine, options)
        for turn in itertools.count(1, 5):
            check(case)
            saboteur.fail_call(turn)
            check(case)
            if saboteur.fail_call(0):  # the routine made fewer calls than that
                break


def check_fork() -> None:
    case = Case("c", "gemm", "NN")
    check(case)
    if (child := os.fork()) == 0:
        check(case)
        os._exit(0)
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def main(task: str, letters: str = "c") -> None:
    every = [case for letter in letters for case in cases(letter)]
    if task == "failures":
        check_failures()
    elif task == "fork":
        check_fork()
    else:
        with ThreadPoolExecutor(4 if task == "threads" else 1) as pool:
            list(pool.map(check, every))
        print(len(every))


if __name__ == "__main__":
    main(*sys.argv[1:])
