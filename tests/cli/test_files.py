""".npy files as people save them, and what becomes of the output's file."""

import stat

import numpy as np
from harness import FAILURE, Array, ProgramTest
from numpy.lib.format import write_array


class Files(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.a, self.b = self.whole(-9, 9, 2, 5, 7, dtype=np.float32), self.normal(7, 3)
        self.save(a=self.a, b=self.b)

    def expect_product(self, *words: str, output: str = "out.npy") -> None:
        self.clgemm("run", *(words or ("gemm", "a=a.npy", "b=b.npy")), "-o", output)
        self.assert_close(self.load(output), self.a.astype(np.float64) @ self.b)

    def write_by_hand(self, header: str, array: Array) -> None:
        start = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode()
        (self.folder / "a.npy").write_bytes(start + array.tobytes())

    def test_versions_and_orders(self) -> None:
        for version in (1, 2, 3):
            for dtype in ("<f4", ">f4"):
                for array in (self.a.astype(dtype), np.asfortranarray(self.a.astype(dtype))):
                    with (self.folder / "a.npy").open("wb") as file:
                        write_array(file, array, (version, 0))  # type: ignore[no-untyped-call]
                    self.expect_product()

    def test_every_element_type_converts_to_a_named_type(self) -> None:
        for name in ("f2", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"):
            if name[0] in "ub":
                self.a = np.abs(self.a) if name[0] == "u" else (self.a > 4).astype(np.float32)
            for order in "<>":
                self.save(a=self.a.astype(order + name))
                self.expect_product("gemm", "a=a.npy", "b=b.npy", "type=float32")

    def test_an_array_larger_than_any_text_file(self) -> None:
        self.a = self.normal(1, 330_000, 7, dtype=np.float64)
        self.save(a=self.a)
        self.expect_product("gemm", "a=a.npy", "b=b.npy", "type=f32")

    def test_headers_of_other_writers(self) -> None:
        for header in (
            "{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 5L, 7L), }\n",
            '{"shape":(2,5,7,),"fortran_order":False,"descr":"<f4"}',
        ):
            self.write_by_hand(header, self.a.astype("<f4"))
            self.expect_product()

    def test_names_with_blanks_and_words_in_any_case(self) -> None:
        (self.folder / "a.npy").rename(self.folder / "my data, lr=1.NPY")
        self.expect_product("GEMM", "A=my data, lr=1.NPY", "B=b.npy", output="the result")

    def test_a_quoted_problem(self) -> None:
        self.expect_product("gemm a=a.npy  b=b.npy m=5")

    def test_of_two_chains_the_later_holds(self) -> None:
        self.expect_product("gemm", "a=a.npy", "b=b.npy", "post=add:gone.npy", "post=linear:1:0")

    def test_output_is_what_numpy_would_write(self) -> None:
        self.expect_product()
        self.save(again=self.load("out.npy"))
        written, again = ((self.folder / name).read_bytes() for name in ("out.npy", "again.npy"))
        self.assertEqual(written, again)

    def test_output_keeps_its_link_and_permissions(self) -> None:
        target = self.folder / "private.npy"
        target.touch(0o600)
        (self.folder / "out.npy").symlink_to(target)
        self.expect_product()
        self.assertTrue((self.folder / "out.npy").is_symlink())
        self.assertEqual(stat.S_IMODE(target.stat().st_mode), 0o600)

    def test_output_may_replace_an_input(self) -> None:
        self.expect_product(output="a.npy")

    def test_output_in_a_missing_folder(self) -> None:
        error = self.clgemm("run", "gemm", "a=a.npy", "b=b.npy", "-o", "no/d.npy", status=FAILURE)
        self.assertIn("cannot write no/d.npy", error)

    def test_damaged_files(self) -> None:
        good = (self.folder / "a.npy").read_bytes()
        for content, message in (
            (b"", "it is empty"),
            (b"1,2\n3,4\n5,6\n", "this is no .npy file"),
            (good[:9], "ends within its header"),
            (good[:60], "ends within its header"),
            (good[:-1], "cut short: shape (2, 5, 7) takes 280 bytes, but it holds 279"),
            (good + good, "more than one array"),
            (good.replace(b"NUMPY\1", b"NUMPY\4"), "version 4"),
            (good.replace(b"(2, 5", b"(2,-5"), "cannot read its shape"),
            (good.replace(b"False", b"maybe"), "cannot read fortran_order"),
        ):
            (self.folder / "a.npy").write_bytes(content)
            self.refuses(FAILURE, message, "gemm a=a.npy b=b.npy")

    def test_headers_that_claim_too_much(self) -> None:
        for shape, message in (
            ((10**8, 10**8), "cut short"),
            ((2**32, 2**32), "too large for any file"),
            ((10**30,), "too large for any file"),
            ((1,) * 9, "more than 8 dimensions"),
        ):
            self.write_by_hand(
                str({"descr": "<f4", "fortran_order": False, "shape": shape}), self.a
            )
            self.refuses(FAILURE, message, "gemm a=a.npy b=b.npy")

    def test_files_of_other_kinds(self) -> None:
        np.savez(self.folder / "a.npz", self.a)
        self.refuses(FAILURE, "a.npz: this is a zip archive", "gemm a=a.npz b=b.npy")
        self.refuses(FAILURE, "cannot read gone.npy", "gemm a=gone.npy b=b.npy")
        self.refuses(FAILURE, "Is a directory", "gemm a=./ b=b.npy")
        for dtype, message in (
            ("c8", "complex"),
            ("O", "'|O'"),
            ("U3", "U3"),
            ("f4,f4", "records"),
        ):
            self.refuses(FAILURE, message, "gemm b=b.npy", a=np.zeros((5, 7), dtype))
