"""Complex products and the other level 3 routines in the clgemm program, against NumPy."""

import numpy as np
from harness import FAILURE, USAGE, Array, ProgramTest


class Level3(ProgramTest):
    def complex(self, *shape: int) -> Array:
        return (self.normal(*shape) + 1j * self.normal(*shape)).astype(np.complex64)

    def assert_near(self, got: Array, wanted: Array) -> None:
        self.assertEqual((got.shape, got.dtype), (wanted.shape, np.dtype(np.complex64)))
        np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-5 * np.abs(wanted).max())

    def test_a_complex_product_of_files(self) -> None:
        a, b, c = self.complex(2, 40, 44), self.complex(2, 36, 44), self.normal(40, 36)
        words = "gemm trans=nc alpha=0.5-1i beta=2j type=c64 --check"
        got = self.compute(words, a=np.asfortranarray(a), b=b.astype(">c8"), c=c)
        self.assert_near(got, (0.5 - 1j) * a @ b.conj().swapaxes(1, 2) + 2j * c)

    def test_the_other_half_of_an_update_is_zero(self) -> None:
        a = self.complex(2, 44, 40)
        got = self.compute("herk trans=c uplo=upper type=c64 --check", a=a.astype(np.complex128))
        self.assert_near(got, np.triu(a.conj().swapaxes(1, 2) @ a))

    def test_a_solve_takes_a_vector(self) -> None:
        a, b = self.complex(20, 20) + 8 * np.eye(20, dtype=np.float32), self.complex(20)
        got = self.compute("trsm uplo=upper trans=t --check", a=a, b=b)
        self.assert_near(got, np.linalg.solve(np.triu(a).T, b))
        got = self.compute("trsm side=right --check", a=a, b=b)
        self.assert_near(got, np.linalg.solve(np.tril(a).T, b))

    def test_random_problems_pass_their_check(self) -> None:
        for words in (
            "gemmt n=40 k=44 trans=ct beta=1i",
            "her2k n=40 k=44 alpha=1+2i beta=3",
            "syrk n=40 k=44 uplo=upper order=col",
            "hemm m=40 n=36 side=right",
            "trmm m=40 n=36 diag=unit trans=c",
            "trsm m=168 n=36 uplo=upper alpha=2i",
        ):
            output = self.clgemm("run", *words.split(), "batch=2", "type=c64", "--guard")
            self.assertIn("check    passed", output)

    def test_refusals(self) -> None:
        z = self.complex(3, 3)
        self.refuses(FAILURE, "need a to be (4, 4)", "trsm", a=z, b=self.complex(4, 2))
        self.refuses(FAILURE, "give type=c64", "gemm", a=z, b=z.real)
        self.refuses(USAGE, "syrk takes no b", "syrk", a=z, b=z)
        self.refuses(FAILURE, "holds complex numbers", "gemm type=f32", a=z, b=z)
        self.refuses(USAGE, "takes no complex types", "einsum expr=ij,jk:ik", a=z, b=z)
