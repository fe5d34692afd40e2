"""What attention refuses, and what it plans. Nothing here compiles a kernel."""

import re

import numpy as np
from harness import FAILURE, USAGE, ProgramTest

PROFILES = ("nvidia-h100", "nvidia-rtx4090", "intel-a770", "amd-gfx942", "mali-g71")


class Rules(ProgramTest):
    def refuses_shapes(self, message: str, **shapes: tuple[int, ...]) -> None:
        shapes = {"q": (2, 6, 5, 8), "k": (2, 3, 9, 8), "v": (2, 3, 9, 4)} | shapes
        arrays = {name: self.normal(*shape) for name, shape in shapes.items()}
        self.refuses(FAILURE, message, "attention", **arrays)

    def test_heads_that_do_not_divide(self) -> None:
        message = "the 6 heads of q are no multiple of the 4 of k"
        self.refuses_shapes(message, k=(2, 4, 9, 8), v=(2, 4, 9, 4))
        words = "explain attention heads=6 kv_heads=4 queries=5 keys=9 dim=8"
        error = self.clgemm(*words.split(), status=USAGE)
        self.assertIn("the 6 heads of q (a) are no multiple of the 4 of k (b)", error)

    def test_sizes_that_disagree(self) -> None:
        self.refuses_shapes("the head size is 7 in k, but 8 in q", k=(2, 3, 9, 7))
        self.refuses_shapes("the batch size is 3 in k, but 2 in q", k=(3, 3, 9, 8))
        self.refuses_shapes("the number of keys is 10 in v, but 9 in k (b)", v=(2, 3, 10, 4))
        self.refuses_shapes("the number of heads is 2 in v, but 3 in k (b)", v=(2, 2, 9, 4))
        self.refuses_shapes("the number of keys is 8 in mask, but 9 in k (b)", mask=(5, 8))
        self.refuses_shapes("the number of heads is 3 in sinks, but 6 in q (a)", sinks=(3,))

    def test_settings_out_of_range(self) -> None:
        arrays = {name: self.normal(4, 8, dtype=np.float16) for name in "qkv"}
        self.refuses(USAGE, "softcap is -1", "attention softcap=-1", **arrays)
        self.refuses(USAGE, "the scale is 1e+39", "attention scale=1e39", **arrays)

    def test_workspace_follows_the_output(self) -> None:
        """Beside its outputs, a part of a row keeps its peak and its total, padded to 16 bytes.

        A tile may also have a counter.
        """
        for profile in PROFILES:
            for queries in (1, 32768):
                words = f"attention heads=8 queries={queries} keys=32768 dim=128 type=f16"
                text = self.clgemm("explain", *words.split(), "--profile", profile)
                (split,) = re.findall(r"^recipe .*split=(\d+)", text, re.MULTILINE)
                (workspace,) = re.findall(r"^ +1 +attention-.* (\d+)$", text, re.MULTILINE)
                partials = 8 * queries * int(split) * (4 * 128 + 16) if int(split) > 1 else 0
                self.assertLessEqual(int(workspace), partials + 8 * 8 * queries + 256, text)

    def test_sizes_are_not_compiled_in(self) -> None:
        def source(profile: str, recipe: str, sizes: str) -> list[str]:
            words = f"attention kv_heads=2 dim=64 type=f16 lengths=yes mask=yes {sizes}".split()
            text = self.clgemm("source", *words, "--profile", profile, "--recipe", recipe)
            return [line for line in text.splitlines() if not line.startswith("//")]

        for profile, loop in (("nvidia-h100", "wgmma-128x80"), ("mali-g71", "decode-4")):
            recipe = f"entry=attention-{loop} split=2 finish=step"
            self.assertEqual(
                source(profile, recipe, "batch=1 heads=2 queries=1 keys=1"),
                source(profile, recipe, "batch=3 heads=8 queries=512 keys=4097 window=100"),
            )
