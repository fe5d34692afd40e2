"""Help, exit statuses, and the commands that look at devices and kernels."""

import re

from harness import FAILURE, USAGE, ProgramTest

GEMM = ("gemm", "m=33", "n=17", "k=9")
H100 = ("--profile", "nvidia-h100")


class Usage(ProgramTest):
    def test_version(self) -> None:
        self.assertRegex(self.clgemm("--version"), r"^clgemm \d+\.\d+\.\d+\n$")

    def test_every_command_has_help_with_an_example(self) -> None:
        listing = self.clgemm("--help").split("Commands:\n")[1].split("\n\n")[0]
        commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
        self.assertLessEqual({"bench", "check", "devices", "explain", "run"}, set(commands))
        for command in commands:
            text = self.clgemm(command, "--help")
            self.assertEqual(text, self.clgemm("help", command))
            self.assertRegex(text, rf"\nExamples?:\n  clgemm {command}")
            self.assertLessEqual(max(map(len, text.splitlines())), 120, command)

    def test_check_takes_the_recipe_that_its_help_shows(self) -> None:
        recipe = re.findall(r'--recipe .*"(.*)"', self.clgemm("check", "--help"))[0]
        self.assertIn(recipe, self.clgemm("check", "--quick", "--list", "--recipe", recipe))

    def test_bad_usage(self) -> None:
        for words, message in (
            ("", "Usage"),
            ("explian", "the nearest is 'explain'"),
            ("gemm m=1 n=1 k=1", "clgemm run gemm"),
            ("run", "give a problem"),
            ("run gemm m=1 n=1", "k= is missing"),
            ("run gemm m=-1 n=1 k=1", "m is"),
            ("run gemm m=99999999999999999999 n=1 k=1", "m is"),
            ("run gemm m=1 n=1 k=1 tpye=f16", "the nearest is 'type'"),
            ("run gemm m=2 n=2 k=1 d_strides=1x1", "overlaps itself"),
            ("run gemm m=2 n=8 k=8 b_scale=4", "rows by columns"),
            ("run gemm m=2 n=8 k=8 a_scale_shape=2", "give sizes (2, 1) or (1, 2)"),
            ("run gemm m=1 n=1 k=1 --devcie 0", "the nearest is '--device'"),
            ("run gemm m=1 n=1 k=1 --device", "needs a value"),
            ("source gemm m=1 n=1 k=1 -o --no-fallback", "-o needs a value"),
            ("source gemm m=1 n=1 k=1 -o -", "-o does not take '-'"),
            ("run gemm m=1 n=1 k=1 --workspace-limit lots", "count of bytes"),
            ("run gemm m=1 n=1 k=1 --profile nvidia-t4", "run does not take --profile"),
            ("explain gemm a=A.npy b=B.npy", "only `clgemm run` reads arrays"),
            ("check --entry plane", "the nearest is 'plain'"),
            ("check --entry fma-64x46", "the choices are"),
            ("bench gemm m=1 n=1 k=1 --vs rocblas", "the choices are"),
        ):
            self.assertIn(message, self.clgemm(*words.split(), status=USAGE))


class Devices(ProgramTest):
    def test_one_device_is_the_default(self) -> None:
        self.assertEqual(len(re.findall(r"^\* +\d", self.clgemm("devices"), re.MULTILINE)), 1)

    def test_no_such_device(self) -> None:
        error = self.clgemm("run", *GEMM, "--device", "abacus", status=FAILURE)
        self.assertIn("no device matches 'abacus'", error)

    def test_without_a_driver_only_profiles_work(self) -> None:
        self.environment["OCL_ICD_VENDORS"] = str(self.folder)
        self.environment.pop("OCL_ICD_FILENAMES", None)
        self.assertIn("no OpenCL device", self.clgemm("run", *GEMM, status=FAILURE))
        self.assertIn("nvidia-h100", self.clgemm("devices", "--profiles").split())
        self.assertIn("recipe", self.clgemm("explain", *GEMM, *H100))

    def test_a_saved_profile_stands_for_its_device(self) -> None:
        self.clgemm("devices", "-o", "mine")
        offline = self.clgemm("source", *GEMM, "--profile", "./mine")
        self.assertEqual(offline, self.clgemm("source", *GEMM))


class Run(ProgramTest):
    def test_random_data_is_checked_and_timed(self) -> None:
        report = self.clgemm("run", *GEMM)
        self.assertIn(f"passed: {33 * 17} of {33 * 17} values", report)
        self.assertRegex(report, r"time +\d+\.\d+ ms")

    def test_its_problem_and_recipe_can_be_fed_back(self) -> None:
        lines = dict(line.split(None, 1) for line in self.clgemm("run", *GEMM).splitlines())
        again = self.clgemm("run", lines["problem"], "--recipe", lines["recipe"], "--guard")
        self.assertIn(lines["recipe"], again)

    def test_the_problem_is_printed_in_its_own_words(self) -> None:
        # They are empty, so nothing is compiled. A tensor that lay unlike D would add its strides.
        gemm = "gemm m=2 n=3 k=4 batch=0 trans=nn type=f32"
        for problem in (
            f"{gemm} post=mul:col,add:scalar bias=row",
            f"{gemm} beta=1 post=add:full bias=full d_strides=0x8x1",
            "conv batch=0 in=2 out=3 size=4x4 filter=1x1 type=f32 post=mul:channel,add:full",
        ):
            self.assertIn(f"problem  {problem}\n", self.clgemm("run", problem))

    def test_an_empty_problem_succeeds(self) -> None:
        self.assertIn("passed: 0 of 0", self.clgemm("run", *GEMM, "m=0"))

    def test_a_problem_too_large_for_the_device(self) -> None:
        error = self.clgemm("run", "gemm", "m=9000000", "n=9000000", "k=1", status=FAILURE)
        self.assertIn("d needs 324", error)

    def test_check_runs_a_named_entry(self) -> None:
        self.assertRegex(
            self.clgemm("check", "--entry", "plain", "--quick"), r"\n[1-9]\d* passed, 0 failed"
        )

    def test_check_skips_an_entry_that_does_not_fit_the_device(self) -> None:
        # No device has both vendors' instructions.
        unfit = "mfma-64x64,sync-32x32-sliced"
        report = self.clgemm("check", "--entry", f"plain,{unfit}", "--quick")
        self.assertRegex(report, r"(?m)^(mfma-64x64|sync-32x32-sliced) +skipped: \w")
        self.assertRegex(report, r"\n[1-9]\d* passed, 0 failed")
        name = re.findall(r"(?m)^(\S+) +skipped: ", report)[0]
        self.assertIn("nothing ran", self.clgemm("check", "--entry", name, status=FAILURE))

    def test_check_borrows_the_entries_of_other_devices(self) -> None:
        listing = self.clgemm("check", "--all-entries", "--case", "odd", "--list")
        self.assertIn("entry=fma-64x64 ", listing)


class Explain(ProgramTest):
    def test_the_summary_accounts_for_every_entry(self) -> None:
        words = "explain", "gemm m=512 n=512 k=512 type=f16", *H100
        entry = r"(?m)^ +(?:\d+  )?[a-z][\w-]* +\S"
        brief, whole = self.clgemm(*words), self.clgemm(*words, "--all")
        counted = re.findall(r"(\d+) (?:slower entries|more\)|entries for other)", brief)
        shown = len(re.findall(entry, brief))
        self.assertLess(shown, 30)
        self.assertEqual(shown + sum(map(int, counted)), len(re.findall(entry, whole)))

    def test_the_rate_is_that_of_the_whole_problem(self) -> None:
        conv = "conv pass=data batch=8 in=64 out=64 size=56x56 filter=3 pad=1"
        leader = r"(?m)^ +1  \S+ +([\d.]+) +(\S+) "
        for stride in (1, 2):
            output = self.clgemm("explain", conv, f"stride={stride}", *H100)
            time, rate = re.findall(leader, output)[0]
            flops = 2 * 8 * 64 * 64 * (56 // stride) ** 2 * 9
            self.assertAlmostEqual(1e3 * float(time) * float(rate) / flops, 1, delta=0.01)


class Workloads(ProgramTest):
    def explain(self, content: bytes, status: int = 0) -> str:
        (self.folder / "list.txt").write_bytes(content)
        return self.clgemm("explain", "--file", "list.txt", "type=half", *H100, status=status)

    def test_a_file_from_windows(self) -> None:
        plain = self.explain(b"gemm m=64 n=64 k=64\nconv in=8 out=8 size=9x9 filter=3x3\n")
        windows = self.explain(
            b"\xef\xbb\xbf# shapes\r\n\r\nGEMM\tM=64  N=64 K=64 # small\r\n"
            b" Conv in=8 out=8 size=9X9 filter=3x3"
        )
        self.assertEqual(plain.count("type=half"), 2)
        self.assertEqual(windows.lower(), plain.lower())

    def test_an_error_names_file_line_and_word(self) -> None:
        error = self.explain(b"gemm m=1 n=1 k=1\r\n\r\ngemm m=1 n=1 k=1 trnas=nt", USAGE)
        self.assertRegex(error, r"list.txt:3: .*'trnas'.*'trans'")

    def test_a_file_past_the_limit(self) -> None:
        self.assertIn("limit of 16 MiB", self.explain(b"\n" * (2**24 + 1), FAILURE))

    def test_files_with_no_problems(self) -> None:
        self.assertIn("holds no problems", self.explain(b"# nothing\n", USAGE))
        self.assertIn("UTF-16", self.explain("gemm m=1 n=1 k=1".encode("utf-16"), USAGE))
