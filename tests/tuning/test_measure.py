"""clgemm measure and clgemm report, on the CPU device."""

import re

from program import BRISK, FAILURE, USAGE, TuningTest

# Few programs serve all of these.
DRAW = f"--kinds deep --types f32 --candidates 5 --programs 99 --longest-ms 5 {BRISK}"
TIME = re.compile(r"^ ([\d.]+) (.*)$", re.MULTILINE)


class Measure(TuningTest):
    def recipes(self, name: str) -> list[str]:
        return [recipe for _, recipe in TIME.findall(self.read(name))]

    def test_it_times_what_it_lists_and_the_file_can_be_fitted(self) -> None:
        listing = self.clgemm(f"measure --list --shapes 3 {DRAW}").stdout
        for jobs in (2, 0):
            self.clgemm(f"measure -o timings.txt --shapes 3 --seconds 900 --jobs {jobs} {DRAW}")
            self.assertEqual(self.recipes("timings.txt"), re.findall(r" us  (.*)", listing))
        self.assertIn("finish=step", self.read("timings.txt"))
        self.assertIn("family cpu", self.clgemm("fit timings.txt -o fitted.txt").stdout)
        self.clgemm(f"bench gemm m=8 n=8 k=8 {BRISK}", CLGEMM_CATALOG="fitted.txt")

    def test_the_devices_clock_leaves_out_the_hosts_time(self) -> None:
        """A launch costs the host at least 2 ms, and 100 us on the device's made-up clock."""
        self.sabotage("clock")
        self.clgemm(f"measure -o timings.txt --shapes 1 --seconds 900 --clock device {DRAW}")
        self.assertIn("on the device's clock", self.read("timings.txt"))
        times = [float(time) for time, _ in TIME.findall(self.read("timings.txt"))]
        self.assertTrue(times and max(times) < 1000, times)

    def test_ctrl_c_leaves_a_file_that_can_be_used(self) -> None:
        words = f"measure -o timings.txt --shapes 100000 --seconds 900 --jobs 1 {DRAW}"
        self.interrupt(words, lambda: bool(self.read("timings.txt")))
        count = len(self.recipes("timings.txt"))
        self.assertIn(f"{count} times of", self.clgemm("fit timings.txt --replay").stdout)

    def test_a_budget_too_short_leaves_the_old_file(self) -> None:
        self.write("timings.txt", "precious")
        self.environment["POCL_KERNEL_CACHE"] = "0"
        words = f"measure -o timings.txt --seconds 0.1 {DRAW}"
        done = self.clgemm(words, FAILURE, CLGEMM_CACHE_DIR=str(self.folder / "cache"))
        self.assertIn("ended before anything was timed", done.stderr)
        self.assertEqual(self.read("timings.txt"), "precious")

    def test_faults_are_listed_and_the_rest_is_timed(self) -> None:
        for kind, cause in (("crash", "compiler crashed"), ("reduce", "wrong result")):
            with self.subTest(kind):
                self.sabotage(kind)
                words = f"measure -o {kind}.txt --shapes 1 --seconds 900 --jobs 4 {DRAW}"
                self.assertIn("failed or were wrong", self.clgemm(words, FAILURE).stderr)
                self.assertRegex(self.read(f"{kind}.txt"), f"# FAULT gemm .*finish=step.*{cause}")
                recipes = self.recipes(f"{kind}.txt")
                self.assertTrue(recipes)
                self.assertFalse([recipe for recipe in recipes if "finish=step" in recipe])


class Check(TuningTest):
    def test_a_kernel_that_the_library_refuses_is_no_wrong_answer(self) -> None:
        self.sabotage("reduce")
        self.environment["CLGEMM_SELF_CHECK"] = "all"
        words = "check --entry cpu-panels --case split,pitched"
        report = self.clgemm(f"{words} --allow-refused").stdout
        self.assertRegex(report, r"(?m)^REFUSED gemm .*split=3.*self-check")
        self.assertRegex(report, r"(?m)^[1-9]\d* passed, 0 failed, \d+ skipped, 1 refused")
        self.assertIn("refused 1 kernel", self.clgemm(words, FAILURE).stderr)
        self.environment["CLGEMM_SELF_CHECK"] = "none"
        self.assertIn("FAIL gemm", self.clgemm(f"{words} --allow-refused", FAILURE).stdout)


class Report(TuningTest):
    def test_one_file_has_the_profile_the_checks_and_timings_to_fit(self) -> None:
        self.clgemm(f"report --entry plain --shapes 3 --seconds 900 {DRAW}")
        report = self.read("clgemm-report.txt")
        self.assertRegex(report, r"(?m)^# plain +[1-9]\d* passed +0 failed")
        self.assertRegex(report, r"(?m)^ +driver=")
        self.assertNotIn(str(self.folder), report)
        self.clgemm("fit clgemm-report.txt -o fitted.txt")
        self.assertIn("measured cpu-panels family=cpu", self.read("fitted.txt"))

    def test_a_failed_check_is_reported_with_the_rest(self) -> None:
        self.sabotage("lone")
        self.environment["CLGEMM_SELF_CHECK"] = "none"
        words = f"report -o out.txt --entry cpu-rows-1 --shapes 1 --seconds 900 {DRAW}"
        self.clgemm(words, FAILURE)
        self.assertRegex(self.read("out.txt"), r"(?m)^# FAIL .*cpu-rows-1")
        self.assertIn("kind=cpu", self.read("out.txt"))

    def test_refusals(self) -> None:
        self.refuses("report --entry plane", USAGE, "the nearest is 'plain'")
        self.refuses("report --seconds soon", USAGE, "--seconds is 'soon'")
        self.refuses("report -o no/out.txt", FAILURE, "cannot write no/out.txt")
        self.refuses("report --device no-such-card", FAILURE, "no device matches")
