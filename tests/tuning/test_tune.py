"""clgemm tune, on the CPU device.

The overlay starts with a record that makes the library choose the plain loop, which is tens of
times slower than any rival. So no outcome rests on a close race.
"""

import re

from program import BRISK, FAILURE, USAGE, TuningTest

PROBLEM = "gemm m=384 n=384 k=1024"
OTHER = "gemm m=384 n=768 k=512"
OVERLAY = "config/clgemm/catalog.txt"
MISLEADING = "# my own notes\nformat 1\n" + "".join(
    f'tuned problem="{problem}" recipe="entry=plain"\n' for problem in (PROBLEM, OTHER)
)
TUNE = "tune --device cpu --rounds 3 --round-ms 1 --rotate 0"


class Tune(TuningTest):
    def choice(self, problem: str, **variables: str) -> str:
        """The entry that a plan gets in a new process."""
        done = self.clgemm(f"bench {problem} --csv {BRISK}", 0, **variables)
        return str(re.findall(r'"entry=(\S+)', done.stdout)[0])

    def records(self, name: str) -> list[str]:
        return re.findall(r"^tuned device=.*", self.read(name), re.MULTILINE)

    def test_the_library_picks_up_what_ctrl_c_leaves(self) -> None:
        (self.folder / OVERLAY).parent.mkdir(parents=True)
        self.write(OVERLAY, MISLEADING)
        self.write("work.txt", f"{PROBLEM}\n{OTHER}\n")
        self.assertEqual(self.choice(PROBLEM), "plain")
        words = f"{TUNE} --file work.txt --seconds 900"
        done = self.interrupt(words, lambda: len(self.records(OVERLAY)) == 2)
        self.assertIn("Interrupted", done.stdout)
        self.assertRegex(done.stderr, rf"\d s  {PROBLEM}: \d+ timed")
        self.assertTrue(self.read(OVERLAY).startswith(MISLEADING))
        for problem in (PROBLEM, OTHER):
            recorded = re.findall(rf"{problem} .*entry=([\w-]+)", "\n".join(self.records(OVERLAY)))
            self.assertEqual(recorded, [self.choice(problem)])
            self.assertNotEqual(recorded, ["plain"])

    def test_a_record_is_replaced_and_the_rest_is_kept(self) -> None:
        self.write("mine.txt", MISLEADING)
        words = f"{TUNE} {PROBLEM} -o mine.txt --seconds 900"
        self.interrupt(words, lambda: bool(self.records("mine.txt")))
        stale = re.sub('recipe=".*', 'recipe="entry=plain"', self.records("mine.txt")[0])
        theirs = re.sub('device="[^"]*"', 'device="another card"', stale)
        self.write("mine.txt", f"format 1\r\n{stale}\r\n{theirs}\r\n# no line end")
        done = self.interrupt(words, lambda: stale not in self.read("mine.txt"))
        self.assertIn("set CLGEMM_CATALOG", done.stdout)
        lines = (self.folder / "mine.txt").read_bytes().decode().split("\r\n")
        self.assertEqual(lines[:3] + lines[4:], ["format 1", theirs, "# no line end", ""])
        self.assertNotEqual(self.choice(PROBLEM, CLGEMM_CATALOG="mine.txt"), "plain")

    def test_a_wrong_kernel_does_not_win_however_fast(self) -> None:
        self.write("mine.txt", MISLEADING)
        self.sabotage("lone")
        done = self.clgemm(f"{TUNE} {PROBLEM} --seconds 900", FAILURE, CLGEMM_CATALOG="mine.txt")
        self.assertRegex(done.stderr, "FAULT .*entry=cpu-panels.*wrong result")
        self.assertIn("Every candidate was tried", done.stdout)
        self.assertNotIn("entry=cpu-", self.read("mine.txt"))

    def test_the_budget_ends_even_a_compilation(self) -> None:
        self.environment["POCL_KERNEL_CACHE"] = "0"
        cache = self.folder / "cache"
        done = self.clgemm(f"{TUNE} {PROBLEM} --seconds 0.1", FAILURE, CLGEMM_CACHE_DIR=str(cache))
        self.assertIn("ended before anything was timed", done.stderr)
        self.assertFalse(list(cache.glob("*.bin")))
        self.assertFalse(list(cache.glob("*.cmp")), "the kernel is blamed for a crash")
        self.assertIn("format 1", self.read(OVERLAY))

    def test_refusals(self) -> None:
        self.write("work.txt", f"{PROBLEM}\n")
        self.write("mine.txt", "format 1\n")
        self.refuses(TUNE, USAGE, "give a problem")
        self.refuses(f"{TUNE} {PROBLEM} --seconds 0", USAGE, "--seconds is '0'")
        self.refuses(f"{TUNE} {PROBLEM} -o no/out.txt", FAILURE, "cannot write no/out.txt")
        self.refuses(f"{TUNE} {PROBLEM} -o .", FAILURE, "not an ordinary file")
        self.refuses(f"{TUNE} --file work.txt -o work.txt", FAILURE, "work.txt:1:")
        self.refuses(f"{TUNE} gemm m=0 n=8 k=8 -o mine.txt", FAILURE, "the problem is empty")
        self.refuses(f"{TUNE} {PROBLEM}", USAGE, "CLGEMM_RECIPE", CLGEMM_RECIPE="split=1")
