"""clgemm bench: its figures, its checks, and the CSV and SVG that it writes."""

import csv
import io
import math
import re
from xml.etree import ElementTree

from program import BRISK, FAILURE, ROOT, USAGE, TuningTest, rows_of

SMALL = "gemm m=24 n=40 k=64"
HOSTILE = '<script>&amp;"x", é\'</text>'


class Bench(TuningTest):
    def bench(self, words: str, status: int = 0) -> list[dict[str, str]]:
        return rows_of(self.clgemm(f"bench {words} --csv {BRISK}", status).stdout)

    def svg_texts(self) -> list[str]:
        root = ElementTree.parse(self.folder / "chart.svg").getroot()
        tags = {node.tag.split("}")[1] for node in root.iter()}
        self.assertEqual(tags, {"svg", "rect", "path", "text"})
        return [node.text or "" for node in root.iter()]

    def test_the_figures_agree_with_each_other(self) -> None:
        self.write("work.txt", "# two\ngemm m=24 n=40 k=64\r\n\ngemm m=48 n=40 k=128 # more\n")
        words = f"bench --file work.txt type=f32 --recipe entry=plain --vs clgemm --csv {BRISK}"
        done = self.clgemm(words)
        rows = rows_of(done.stdout)
        self.assertEqual(len(rows), 2)
        for row, (m, n, k) in zip(rows, [(24, 40, 64), (48, 40, 128)]):
            self.assertEqual(row["problem"], f"gemm m={m} n={n} k={k} type=f32")
            self.assertIn("entry=plain", row["recipe"])
            ours = float(row["microseconds"])
            expected = {
                "tflops": 2e-6 * m * n * k / ours,
                "gbps": 4e-3 * (m * k + k * n + m * n) / ours,
                "clgemm_ratio": float(row["clgemm_microseconds"]) / ours,
            }
            for column, value in expected.items():
                self.assertAlmostEqual(float(row[column]), value, delta=value / 500 + 1e-4)
            self.assertTrue(0 < float(row["error"]) < 1e-6)
        ratios = [float(row["clgemm_ratio"]) for row in rows]
        mean, worst = re.findall(r"2 problems: geometric mean (\S+), worst (\S+)", done.stderr)[0]
        self.assertAlmostEqual(float(mean), math.sqrt(math.prod(ratios)), delta=0.01)
        self.assertAlmostEqual(float(worst), min(ratios), delta=0.001)

    def test_the_summary_gives_the_median(self) -> None:
        self.write("work.txt", "".join(f"gemm m={m} n=40 k=64\n" for m in (8, 24, 96)))
        done = self.clgemm(
            f"bench --file work.txt --recipe entry=plain --vs openblas --csv {BRISK}"
        )
        ratios = sorted(float(row["openblas_ratio"]) for row in rows_of(done.stdout))
        (median,) = re.findall(r", median (\S+)", done.stderr)
        self.assertAlmostEqual(float(median), ratios[1], delta=0.001)

    def test_device_time_leaves_out_a_slow_host(self) -> None:
        """A launch costs the host at least 2 ms, and 100 us on the device's made-up clock."""
        self.sabotage("clock")
        (host,) = self.bench(f"{SMALL} --recipe entry=plain")
        self.assertEqual(host["clock"], "host")
        self.assertGreater(float(host["microseconds"]), 2000)
        (device,) = self.bench(f"{SMALL} --recipe entry=plain --clock device")
        self.assertEqual(device["clock"], "device")
        self.assertEqual(float(device["microseconds"]), 100)
        self.assertGreater(float(device["host_microseconds"]), 2000)

    def test_a_driver_that_waits_in_each_launch_gets_no_device_time(self) -> None:
        self.sabotage("wait")
        (row,) = self.bench(f"{SMALL} --recipe entry=plain --clock device", FAILURE)
        self.assertEqual(row["microseconds"], "")
        self.assertIn("try --clock host", row["note"])

    def test_results_saved_by_each_release_are_drawn_whole(self) -> None:
        for header in (ROOT / "tests/frozen").glob("*/clgemm.h"):
            saved = header.with_name("bench.csv")
            with self.subTest(saved.parent.name):
                self.clgemm(f"bench --from '{saved}' --svg chart.svg")
                texts = self.svg_texts()
                rows = rows_of(saved.read_text())
                self.assertEqual(len(rows), 3)
                for row in rows:
                    self.assertIn(row["problem"], texts)
                    self.assertIn(f"{float(row['openblas_ratio']):.2f}", texts)

    def test_openblas_computes_the_same_problems(self) -> None:
        for words in ("trans=nn", "trans=tn order=col", "trans=nt type=f64 batch=3"):
            with self.subTest(words):
                (row,) = self.bench(f"{SMALL} {words} --recipe entry=plain --vs openblas")
                self.assertLess(float(row["openblas_error"]), 1e-6)

    def test_a_wrong_result_gets_no_time(self) -> None:
        self.sabotage("lone")
        self.environment["CLGEMM_SELF_CHECK"] = "none"  # which would refuse the kernel first
        words = f"{SMALL} --recipe entry=plain --recipe entry=cpu-panels"
        right, wrong = self.bench(words, FAILURE)
        self.assertGreater(float(right["microseconds"]), 0)
        self.assertEqual(wrong["microseconds"], "")
        self.assertIn("WRONG", wrong["note"])

    def test_a_spreadsheet_runs_nothing_from_the_csv(self) -> None:
        """A rejected recipe is shown as it was typed, and may start with a tab."""
        recipe = "\tentry=plain split=2"
        _, row = self.bench(f"{SMALL} --recipe entry=plain --recipe '{recipe}'")
        self.assertEqual(row["recipe"], "'" + recipe)
        self.assertIn("rejected", row["note"])

    def test_the_csv_keeps_quotes_and_commas(self) -> None:
        problem = f'{SMALL} post="relu,tanh"'
        (row,) = self.bench(f"'{problem}' --recipe entry=plain --svg chart.svg")
        self.assertEqual(row["problem"], problem)
        self.assertIn(problem, self.svg_texts())

    def test_the_chart_keeps_text_as_text(self) -> None:
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(["problem", "tflops", "<b>_ratio", "device", "driver"])
        table.writerow([HOSTILE, 1, 2, "]]><!--", "&lt;"])
        table.writerow(["'=1+1\x01", 1, 0.125, "", ""])
        self.write("saved.csv", "\ufeff" + text.getvalue())
        self.clgemm("bench --from saved.csv --svg chart.svg")
        texts = self.svg_texts()
        for wanted in (HOSTILE, "=1+1?", "]]><!--, driver &lt;"):
            self.assertIn(wanted, texts)
        self.assertIn("<b>: geometric mean 0.5, worst 0.125, median 1.06", texts)

    def test_the_chart_survives_bytes_that_are_not_utf_8(self) -> None:
        (self.folder / "saved.csv").write_bytes("problem,tflops\r\nGröße é,1\r\n".encode("cp1252"))
        self.clgemm("bench --from saved.csv --svg chart.svg")
        self.assertIn("Gr??e ?", self.svg_texts())

    def test_overhead_is_reported(self) -> None:
        output = self.clgemm("bench --overhead --device cpu").stdout
        for what in ("clEnqueueNDRangeKernel", "clgemm_plan_enqueue", "clgemm_gemm", "selection"):
            self.assertGreater(float(re.findall(rf"([\d.]+) us  {what}", output)[0]), 0)

    def test_a_chart_that_cannot_be_written_is_known_before_any_timing(self) -> None:
        done = self.clgemm(f"bench {SMALL} --svg no/chart.svg", FAILURE)
        self.assertIn("cannot write no/chart.svg", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_refusals(self) -> None:
        self.write("bad.txt", f"{SMALL}\ngemm m=1 n=1 k=x\n")
        self.write("short.csv", "problem,tflops\na,1\nb\n")
        self.write("words.csv", "problem,tflops\na,fast\n")
        self.write("chart.svg", "precious")
        self.refuses(f"bench {SMALL} --vs cublass", USAGE, "the nearest is 'cublas'")
        self.refuses(f"bench {SMALL} --clock devise", USAGE, "the nearest is 'device'")
        self.refuses("bench --file bad.txt", USAGE, "bad.txt:2:")
        self.refuses(f"bench {SMALL} --rounds 0", USAGE, "--rounds is '0'")
        self.refuses("bench --from short.csv --svg chart.svg", FAILURE, "row 3 has 1 fields")
        self.refuses("bench --from words.csv --svg chart.svg", FAILURE, "'fast'")
        (self.folder / "wide.csv").write_text("problem,tflops\na,1\n", encoding="utf-16")
        self.refuses("bench --from wide.csv --svg chart.svg", USAGE, "not UTF-16")
