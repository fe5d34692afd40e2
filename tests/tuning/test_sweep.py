"""clgemm sweep: what it draws, the limits and the summary that it gives, and its bounds on time."""

import math
import re
import statistics

from program import BRISK, FAILURE, ROOT, USAGE, TuningTest, rows_of

H100 = "--profile nvidia-h100"
# One program serves all sizes, and the probes of the rates are small.
PLAIN = f"--recipe entry=plain --shrink 1000 {BRISK}"
SMALL = "gemm m=24 n=40 k=64"


def work_of(product: str) -> int:
    return math.prod(int(size) for size in re.findall(r" (?:batch|m|n|k)=(\d+)", product))


class Drawing(TuningTest):
    def draw(self, words: str, **variables: str) -> list[str]:
        return self.clgemm(f"sweep --list {words}", 0, **variables).stdout.splitlines()

    def test_only_the_seed_decides(self) -> None:
        problems = self.draw(f"{H100} --seed 5 --count 50")
        self.assertEqual(len(set(problems)), 50)
        self.assertEqual(self.draw(f"{H100} --seed 5 --count 20"), problems[:20])
        self.assertFalse(set(problems) & set(self.draw(f"{H100} --seed 6 --count 50")))
        self.write("slow.txt", "format 1\nfamily hopper memory_rate=1 matrix_rate=1\n")
        again = self.draw(f"{H100} --seed 5 --count 50", CLGEMM_CATALOG="slow.txt")
        self.assertEqual(again, problems)

    def test_the_whole_space_is_drawn_and_can_be_planned(self) -> None:
        workload = "\n".join(self.draw(f"{H100} --count 600"))
        patterns = (
            *(f"trans={transposes}" for transposes in ("nn", "nt", "tn", "tt")),
            *(f"type={name}" for name in ("f16", "bf16", "f32", "f64", "e4m3", "e5m2", "e2m1")),
            *(f"type={name}" for name in ("s8", "u8", "s4", "u4")),
            *(f"math={mode}\\b" for mode in ("tf32", "tf32x3", "bf16", "f16", "relaxed", "atomic")),
            *("order=col", "lda=", "b_batch=", "beta=", "bias=", "post=", "a_sums=", "round="),
            *("d_scale=", "d_zero=", "a_zero=", "b_zero="),
            *("a_scale=1x128", "b_scale=128x128", "b_scale=channel"),
            *("pass=data", "pass=weights", "dilation=", "groups="),
            *("layout=nhwc", "filter_layout=hwio"),
            "trans=nn .*b_type=u4",
            "gemm m=1 ",
            r"k=\d{6}",
            r"size=\d+ ",
            r"size=\d+x\d+x\d+",
            r"in=(\d+) .*groups=\1 .*pass=weights",
            "stride=(8|14|16) .*pass=data",
            *(f"type={name}" for name in ("q4_k", "q8_0", "c64", "c128")),
            *("row_ends=", "b_index=", "gate=", "causal=", "page=", "softcap="),
            *(f"\n{routine} " for routine in ("attention", "syrk", "trmm", "trsm")),
        )
        self.assertEqual([each for each in patterns if not re.search(each, workload)], [])
        self.write("drawn.txt", workload)
        ranked = self.clgemm(f"explain --file drawn.txt {H100}").stdout
        self.assertEqual(ranked.count("\nrecipe "), 600)

    def test_kinds_and_types_are_obeyed(self) -> None:
        for problem in self.draw(f"{H100} --count 40 --kinds depthwise --types f64,bf16"):
            self.assertRegex(problem, r"^conv .* in=(\d+) .* groups=\1 .*type=(f64|bf16)")

    def test_a_group_of_kinds_draws_its_own_operation(self) -> None:
        for operation in ("gemm", "conv", "attention"):
            problems = self.draw(f"{H100} --count 40 --kinds {operation}")
            self.assertEqual({problem.split()[0] for problem in problems}, {operation})

    def test_problems_suit_the_device(self) -> None:
        def largest(words: str) -> int:
            return max(map(work_of, self.draw(f"--kinds gemm --count 100 {words}")))

        self.assertGreater(largest(H100), 1e11)
        self.assertLess(largest("--device cpu"), 2e9)
        self.assertLess(largest("--device cpu --shrink 100"), 2e7)
        self.assertNotRegex(" ".join(self.draw("--profile intel-a770")), "f64|c128")
        profile = (ROOT / "catalog/profiles/nvidia-h100").read_text()
        self.write("tight", re.sub(r"max_buffer_bytes=\d+", "max_buffer_bytes=4000000", profile))
        for problem in self.draw("--profile ./tight --kinds tiled --types f64 --count 40"):
            m, n, k = (int(size) for size in re.findall(r" [mnk]=(\d+)", problem))
            self.assertLessEqual(8 * (m * k + k * n + m * n), 4000000)

    def test_refusals(self) -> None:
        self.refuses(f"sweep --list {H100} --kinds depthwize", USAGE, "the nearest is 'depthwise'")
        self.refuses(f"sweep {H100}", USAGE, "--profile goes with --list")
        self.refuses(f"sweep {SMALL} --seed 2 --device cpu", USAGE, "--seed is for drawn problems")
        self.refuses("sweep --shard 1/2", USAGE, "--shard goes with --compile-only")
        self.refuses("sweep --list --profile intel-a770 --types f64", FAILURE, "no problem of")


class Timing(TuningTest):
    def test_shares_and_their_summary(self) -> None:
        """On the made-up clock every call takes 100 us, so all figures follow from the sizes."""
        self.sabotage("clock")
        sizes = [(1, 512, 512), (64, 64, 64), (32, 96, 64), (96, 96, 96), (8, 8, 8)]
        self.write("work.txt", "".join(f"gemm m={m} n={n} k={k}\n" for m, n, k in sizes))
        done = self.clgemm(f"sweep --file work.txt --csv --clock device --worst 2 {PLAIN}")
        memory, f32 = map(float, re.findall(r"memory (\S+) GB/s.* f32 (\S+)", done.stderr)[0])
        rows = rows_of(done.stdout)
        self.assertEqual(len(rows), len(sizes))
        for row, (m, n, k) in zip(rows, sizes):
            limits = {"memory": 4e-3 * (m * k + k * n + m * n) / memory}
            limits["f32"] = 2e-6 * m * n * k / f32
            self.assertEqual(float(row["microseconds"]), 100)
            share = max(limits.values()) / 100
            self.assertAlmostEqual(float(row["share"]), share, delta=share / 200)
            self.assertAlmostEqual(limits[row["limited_by"]] / 100, share, delta=share / 200)
            over = 100 / float(row["predicted_microseconds"])
            self.assertAlmostEqual(float(row["over_predicted"]), over, delta=over / 200)
        rows.sort(key=lambda row: float(row["share"]))
        shares = [float(row["share"]) for row in rows]
        overs = [float(row["over_predicted"]) for row in rows]
        expected = [statistics.median(shares), shares[0], shares[0]]
        expected += [statistics.median(overs), max(overs), min(overs)]
        summary = re.findall(r"(?:median|percentile|worst|least) ([\d.e+-]+)", done.stderr)
        self.assertEqual(len(summary), len(expected))
        for printed, value in zip(summary, expected):
            self.assertAlmostEqual(float(printed), value, delta=value / 100)
        by_error = sorted(rows, key=lambda row: -float(row["over_predicted"]))
        listed = [row["problem"] for row in rows[:2] + by_error[:2]]
        self.assertEqual(re.findall(r"  (gemm .*) \| plain", done.stderr), listed)

    def test_only_the_bytes_that_are_needed_count(self) -> None:
        self.sabotage("clock")
        chosen = 8 * (1 - (7 / 8) ** 2)  # of the experts, by two picks
        bytes_of = {
            "gemm m=1 n=64 k=256 trans=nt b_type=q4_k": 4 * (256 + 64) + 64 * 144,
            "gemm batch=2 b_index=8 m=1 n=64 k=64": 4 * (2 * (64 + 64 + 1) + chosen * 64 * 64),
            "syrk n=2 k=1": 4 * (2 + 4),
        }
        self.write("work.txt", "\n".join(bytes_of))
        done = self.clgemm(f"sweep --file work.txt --csv --clock device --shrink 8 {BRISK}")
        memory = float(re.findall(r"memory (\S+) GB/s", done.stderr)[0])
        for row, count in zip(rows_of(done.stdout), bytes_of.values(), strict=True):
            limit = 1e-3 * count / memory
            self.assertAlmostEqual(float(row["limit_microseconds"]), limit, delta=limit / 200)

    def test_drawn_problems_are_timed(self) -> None:
        drawn = "--count 2 --kinds tiled --types f32 --shrink 1000"
        listed = self.clgemm(f"sweep --list {drawn} --device cpu").stdout.splitlines()
        rows = rows_of(self.clgemm(f"sweep {drawn} --csv {BRISK}").stdout)
        self.assertEqual([row["problem"] for row in rows], listed)
        for row in rows:
            self.assertGreater(float(row["share"]), 0)

    def test_a_wrong_result_gets_no_share(self) -> None:
        self.sabotage("reduce")
        self.environment["CLGEMM_SELF_CHECK"] = "none"  # which would refuse the kernel first
        words = "gemm m=24 n=40 k=2048 --recipe 'entry=cpu-panels split=2' --shrink 1000"
        (row,) = rows_of(self.clgemm(f"sweep {words} --csv {BRISK}", FAILURE).stdout)
        self.assertEqual(row["share"], "")
        self.assertIn("WRONG", row["note"])

    def test_slow_problems_are_cut_short(self) -> None:
        """Each launch takes at least 2 ms, which the selector cannot know."""
        self.sabotage("dawdle")
        self.write("work.txt", f"{SMALL}\ngemm m=16384 n=16384 k=16384\n")
        done = self.clgemm(f"sweep --file work.txt --problem-ms 1 --csv {PLAIN}")
        once, never = rows_of(done.stdout)
        self.assertIn("one call", once["note"])
        self.assertIn("not run", never["note"])
        self.assertIn("2 take over 20 us and are judged; 1 timed, 1 too slow to run", done.stderr)
        late = self.clgemm(f"sweep --file work.txt --seconds 0.001 {PLAIN}", FAILURE)
        self.assertIn("2 not reached", late.stdout)

    def test_shards_compile_every_problem_once(self) -> None:
        problems = [f"gemm m={m} n=40 k=64" for m in (24, 32, 40)]
        self.write("work.txt", "\n".join(problems))
        words = f"sweep --file work.txt --compile-only --csv {PLAIN} --shard"
        rows = [row for i in (1, 2) for row in rows_of(self.clgemm(f"{words} {i}/2").stdout)]
        compiled = [row["problem"] for row in rows if "trans=nt" not in row["problem"]]
        self.assertEqual(sorted(compiled), problems)
        self.assertEqual(len(rows), len(problems) + 2)  # the probes of memory and of f32
        for row in rows:
            self.assertRegex(row["compile_seconds"], r"^\d+\.\d{3}$")
