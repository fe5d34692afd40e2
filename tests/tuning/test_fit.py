"""clgemm fit, and the problems that clgemm measure draws. No device takes part."""

import math
import os
import random
import re
import unittest
from collections import Counter
from pathlib import Path
from statistics import mode

from program import FAILURE, ROOT, USAGE, TuningTest

PROFILE = (ROOT / "catalog/profiles/nvidia-h100").read_text()
HEADER = PROFILE + "timings 1\n"
LIST = "measure --list --profile nvidia-h100"


def table_of(output: str) -> dict[str, list[float]]:
    """The last table's rows: problems, geometric mean, 5th percentile, worst, untimed, error."""
    rows = re.findall(r"^(left out|in fit) +(\w+) +([\d. ]+)%$", output, re.MULTILINE)
    return {f"{part} {kind}": [float(x) for x in figures.split()] for part, kind, figures in rows}


class Listing(TuningTest):
    def heats(self, words: str, **variables: str) -> dict[str, dict[str, float]]:
        """For each problem, the predicted microseconds of each candidate, the choice first."""
        heats: dict[str, dict[str, float]] = {}
        for line in self.clgemm(f"{LIST} {words}", 0, **variables).stdout.splitlines():
            if not line.startswith("#"):
                heat = heats[line] = {}
            elif found := re.fullmatch(r"# +([\d.]+) us  (.*)", line):
                heat[found[2]] = float(found[1])
        return heats

    def save(self, name: str, heats: dict[str, dict[str, float]]) -> None:
        lines = [
            line
            for problem, times in heats.items()
            for line in [problem, *(f" {time:.6f} {recipe}" for recipe, time in times.items())]
        ]
        self.write(name, HEADER + "\n".join(lines) + "\n")


class Drawing(Listing):
    def test_the_problems_are_varied_and_no_benchmarks(self) -> None:
        problems = list(self.heats("--shapes 400 --candidates 1"))
        self.assertEqual(len(problems), 400)
        words = Counter(word for problem in problems for word in problem.split())
        wanted = (
            "m=1 trans=nn trans=nt trans=tn trans=tt pass=data pass=weights stride=2 in=3 "
            "filter=1 filter=3 layout=nhwc type=f16 type=f32 type=f64 math=tf32 type=s8 "
            "type=e4m3 b_type=u4"
        )
        for word in wanted.split():
            self.assertGreater(words[word], 0, word)
        for pattern in ("^gemm batch=", " groups=", r" k=\d{6} ", r" n=\d*[13579] k=\d*[13579] "):
            self.assertTrue(any(re.search(pattern, problem) for problem in problems), pattern)
        benchmarks = re.findall(r"m=\d+ n=\d+ k=\d+ ", (ROOT / "workloads/gemm.txt").read_text())
        self.assertLess(sum(any(b in problem for b in benchmarks) for problem in problems), 4)

    def test_a_seed_names_the_problems(self) -> None:
        first, again, other = (self.heats(f"--shapes 12 --seed {seed}") for seed in (5, 5, 6))
        self.assertEqual(first, again)
        self.assertFalse(first.keys() & other.keys())

    def test_the_options_select(self) -> None:
        heats = self.heats("--shapes 20 --kinds depthwise --types f64 --skip channel-last")
        for problem, candidates in heats.items():
            self.assertRegex(problem, "groups=.*type=f64$")
            self.assertNotIn("channel-last", [recipe.split()[0] for recipe in candidates])
        for candidates in self.heats("--shapes 20 --longest-ms 0.02 --candidates 4").values():
            self.assertLessEqual(min(candidates.values()), 20)
            self.assertLessEqual(len(candidates), 4)

    def test_programs_are_bounded(self) -> None:
        def programs(words: str) -> int:
            output = self.clgemm(f"{LIST} --shapes 30 {words}").stdout
            return int(re.findall(r"from (\d+) programs", output)[0])

        self.assertGreater(programs("--programs 1000"), 120)
        self.assertLessEqual(programs("--programs 1"), 3 * 30)  # the leaders are always timed


class Fitting(Listing):
    def test_it_learns_a_device_that_the_catalog_misjudges(self) -> None:
        """The device is the model itself with other constants, and noise, and a few wild times."""
        chance = random.Random(2)
        heats = self.heats("--shapes 200 --candidates 3")
        truth = "format 1\nfamily hopper memory_rate=1200\n"
        for entry in sorted({recipe.split()[0] for heat in heats.values() for recipe in heat}):
            truth += f"measured {entry} family=hopper efficiency={0.1 * 10 ** chance.random():.2f}"
            truth += f" tile_ns={1500 * chance.lognormvariate(0, 0.8):.0f}\n"
        self.write("truth.txt", truth)
        heats = self.heats("--shapes 200 --programs 9999", CLGEMM_CATALOG="truth.txt")
        for heat in heats.values():
            for recipe in heat:
                heat[recipe] *= chance.lognormvariate(0, 0.01)
            if chance.random() < 0.1:
                heat[list(heat)[-1]] *= 5
        self.save("timings.txt", heats)

        before = table_of(self.clgemm("fit timings.txt --replay").stdout)
        after = table_of(self.clgemm("fit timings.txt -o fitted.txt").stdout)
        self.assertLess(before["left out GEMM"][1], 0.95)
        self.assertGreater(after["left out GEMM"][1], 0.97)
        self.assertGreater(after["left out convolution"][1], 0.97)
        rate = float(re.findall(r" memory_rate=(\S+)", self.read("fitted.txt"))[0])
        self.assertAlmostEqual(rate, 1200, delta=180)
        self.refuses("fit timings.txt --replay --floor 0.95", FAILURE, "below the floor of 0.95")
        replayed = self.clgemm("fit timings.txt --replay --floor 0.95", CLGEMM_CATALOG="fitted.txt")
        self.assertEqual(table_of(replayed.stdout), after)

    def left_out(self, name: str) -> list[str]:
        output = self.clgemm(f"fit {name} --replay --worst 9999").stdout
        return re.findall(r"^[\d.]+ (.*)  \(left out\)$", output, re.MULTILINE)

    def test_problems_left_out_have_no_say(self) -> None:
        heats = self.heats("--shapes 24 --candidates 4")
        for heat in heats.values():
            for place, recipe in enumerate(heat):
                heat[recipe] *= 3 - place / 2
        self.save("timings.txt", heats)
        left_out = self.left_out("timings.txt")
        self.assertTrue(0 < len(left_out) < 12)
        self.save("changed.txt", heats | {p: dict.fromkeys(heats[p], 1.0) for p in left_out})
        self.clgemm("fit timings.txt -o first.txt --hold f32_rate")
        self.clgemm("fit changed.txt -o second.txt --hold f32_rate")
        self.assertEqual(self.read("first.txt"), self.read("second.txt"))
        self.write("start.txt", "format 1\nfamily hopper f32_rate=123.456 unit_rate=77\n")
        self.clgemm("fit timings.txt -o held.txt --catalog start.txt --hold f32_rate")
        fitted = self.read("held.txt").split("# Fitted")[1]
        self.assertRegex(fitted, r" f32_rate=123\.456\s")
        self.assertNotRegex(fitted, r" unit_rate=77\s")

    def test_one_entry_is_fitted_alone(self) -> None:
        heats = self.heats("--shapes 24 --candidates 4")
        entry = mode(recipe.split()[0] for heat in heats.values() for recipe in heat)
        for name, factor in ("slower", 2), ("slowest", 4):
            scaled = {p: {r: t * factor for r, t in heat.items()} for p, heat in heats.items()}
            self.save("timings.txt", scaled)
            self.clgemm(f"fit timings.txt -o {name}.txt --entry {entry},")
        lines = [set(self.read(f"{name}.txt").splitlines()) for name in ("slower", "slowest")]
        self.assertEqual([line.split()[1] for line in lines[0] - lines[1]], [entry])
        self.refuses("fit timings.txt -o out.txt --entry plane", USAGE, "the nearest is 'plain'")

    def test_fitting_again_in_place_keeps_the_users_records(self) -> None:
        self.save("timings.txt", self.heats("--shapes 12 --candidates 3"))
        before = "format 1\nentry mine families=gpu loop=plain multiply=f32 tile=1x1x1 # a note\n"
        after = 'tuned problem="gemm m=1 n=2 k=3" recipe="entry=mine"\n'
        self.write("mine.txt", before)
        self.clgemm("fit timings.txt -o mine.txt", CLGEMM_CATALOG="mine.txt")
        self.write("mine.txt", self.read("mine.txt") + after)
        self.clgemm("fit timings.txt -o mine.txt", CLGEMM_CATALOG="mine.txt")
        self.assertTrue(self.read("mine.txt").startswith(f"{before}\n{after}\n# Fitted"))
        self.assertEqual(self.read("mine.txt").count("measured mine "), 1)
        self.refuses("fit timings.txt -o mine.txt", USAGE, "--catalog mine.txt keeps them")
        for _ in range(2):
            self.clgemm("fit timings.txt -o copy.txt --catalog mine.txt")
            self.assertIn(after, self.read("copy.txt"))

    @unittest.skipUnless(Path("/proc/self/fd").exists(), "it needs /proc")
    def test_the_output_may_be_a_link_in_a_closed_folder(self) -> None:
        self.save("timings.txt", self.heats("--shapes 12 --candidates 3"))
        with (self.folder / "fitted.txt").open("w") as file:
            self.clgemm(f"fit timings.txt -o /proc/{os.getpid()}/fd/{file.fileno()}")
        self.assertIn("# Fitted", self.read("fitted.txt"))

    def test_the_report_counts_rightly(self) -> None:
        heats = self.heats("--shapes 120 --kinds gemm --candidates 3")
        heats = {problem: heat for problem, heat in heats.items() if len(heat) == 3}
        efficiency = {problem: 0.99 - 0.005 * i for i, problem in enumerate(heats)}
        for problem, heat in heats.items():
            heats[problem] = dict(zip(heat, [100, 100 * efficiency[problem], 150]))
        self.save("timings.txt", heats)
        table = table_of(self.clgemm("fit timings.txt --replay").stdout)
        left_out = set(self.left_out("timings.txt"))
        for name, problems in (("left out", left_out), ("in fit", heats.keys() - left_out)):
            values = sorted(efficiency[problem] for problem in problems)
            mean = math.exp(sum(map(math.log, values)) / len(values))
            wanted = [len(values), mean, values[math.ceil(len(values) / 20) - 1], values[0], 0]
            for got, value in zip(table[f"{name} GEMM"], wanted):
                self.assertAlmostEqual(got, value, delta=0.0006)

    def test_an_untimed_choice_is_owned_up_to(self) -> None:
        heats = self.heats("--shapes 24 --kinds tiled --types f16 --candidates 3")
        self.save("timings.txt", {p: dict(zip(list(h)[1:], [10, 8])) for p, h in heats.items()})
        output = self.clgemm("fit timings.txt --replay --worst 1").stdout
        count, mean, _, _, untimed, _ = table_of(output)["left out GEMM"]
        self.assertEqual((mean, untimed), (0.8, count))
        self.assertIn("stand-in", output)
        self.refuses("fit timings.txt --replay --floor 0.5", FAILURE, "was not timed on")

    def test_files_are_merged_and_read_as_people_save_them(self) -> None:
        heats = self.heats("--shapes 16 --candidates 4")
        self.save("whole.txt", heats)
        for name, start in (("even.txt", 0), ("odd.txt", 1)):
            self.save(name, {p: dict(list(h.items())[start::2]) for p, h in heats.items()})
        self.save("slower.txt", {p: dict.fromkeys(h, 1e6) for p, h in heats.items()})
        windows = self.read("whole.txt").replace("\n ", "\n\n\t").replace("\n", " # note\r\n")
        self.write("windows.txt", "\ufeff" + windows.rstrip())
        wanted = self.clgemm("fit whole.txt --replay").stdout
        for files in ("even.txt odd.txt", "whole.txt slower.txt", "windows.txt"):
            self.assertEqual(self.clgemm(f"fit {files} --replay").stdout, wanted, files)
        self.write("old.txt", self.read("whole.txt") + " 0.001 long-gone split=2\n")
        output = self.clgemm("fit old.txt --replay").stdout
        self.assertIn("1 more are of recipes that the catalog does not offer", output)
        self.assertEqual(table_of(output), table_of(wanted))

    def test_refusals(self) -> None:
        good = HEADER + "gemm m=64 n=64 k=64\n 5 plain\n"
        line = good.count("\n")
        self.write("good.txt", good)
        self.write("out.txt", "precious")
        for text, message in (
            (good.replace(" 5 ", " -5 "), f"bad.txt:{line}: '-5 plain' must be microseconds"),
            (good.replace(" 5 ", " 5,5 "), f"bad.txt:{line}: '5,5 plain' must be microseconds"),
            (good.replace("k=64", "k=many"), f"bad.txt:{line - 1}: "),
            (HEADER + " 5 plain\n", "a time comes before any problem"),
            (good.replace("timings 1", "timings 2"), "format '2'"),
            (good.replace("units=", "untis="), "bad.txt:"),
            (PROFILE, "has no line 'timings 1'"),
            ("", "has no line 'timings 1'"),
            ("f\0o\0", "not UTF-16"),
        ):
            with self.subTest(message):
                self.write("bad.txt", text)
                self.refuses("fit bad.txt -o out.txt", USAGE, message)
        self.write("other.txt", good.replace("units=132", "units=114"))
        self.refuses("fit good.txt other.txt -o out.txt", USAGE, "units=114")
        self.refuses("fit good.txt -o ./good.txt", USAGE, "would overwrite the timings")
        self.refuses("fit good.txt", USAGE, "--replay")
        self.refuses("fit good.txt -o no/out.txt", FAILURE, "cannot write no/out.txt")
        self.refuses("fit absent.txt -o out.txt", FAILURE, "cannot read absent.txt")
        self.refuses("fit good.txt -o out.txt --hold f32rate", USAGE, "the nearest is 'f32_rate'")
        self.refuses("fit good.txt --replay --catalog out.txt", USAGE, "out.txt:1:")
        self.refuses("fit good.txt --replay", USAGE, "CLGEMM_RECIPE", CLGEMM_RECIPE="split=1")
        self.refuses(f"{LIST} --types f61", USAGE, "unknown type 'f61'")
        self.refuses(f"{LIST} --skip plane", USAGE, "the nearest is 'plain'")
        self.refuses("measure", USAGE, "-o")
        self.refuses("measure -o no/out.txt", FAILURE, "cannot write no/out.txt")
