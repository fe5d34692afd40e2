"""The library's folders depend one way, and each kernel method keeps to its own."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SRC = ROOT / "src"

# Each folder may include itself and those before it.
LAYERS = ["base", "ir", "ops", "device", "design", "emit", "parts", "methods", "catalog", "select"]
LAYERS += ["runtime", "blas"]
# These know contractions, but no operation.
KERNEL_LAYERS = ("design", "emit", "parts", "methods")
# methods/emit.c packs inputs with the first, prepares D with the second, and runs the tasks of the
# third, which have no entries.
HELPER_METHODS = {"methods/copy/copy.h", "methods/plain/plain.h", "methods/level3/level3.h"}


def read_includes() -> dict[str, list[str]]:
    """What each file of the library includes, by paths from src."""
    return {
        path.relative_to(SRC).as_posix(): re.findall(r'#include "(\w+/.+)"', path.read_text())
        for path in SRC.rglob("*.[ch]")
        if path.relative_to(SRC).parts[0] != "compat"  # libraries of their own
    }


def layer_of(file: str) -> str:
    return file.split("/")[0]


def method_of(file: str) -> str | None:
    parts = file.split("/")
    return parts[1] if parts[0] == "methods" and len(parts) > 2 else None


def folders_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if path.is_dir()}


INCLUDES = read_includes()
EDGES = [(file, header) for file, headers in INCLUDES.items() for header in headers]


class Layers(unittest.TestCase):
    def test_folders_depend_one_way(self) -> None:
        self.assertEqual({layer_of(file) for file in INCLUDES}, set(LAYERS))
        upward = [
            (file, header)
            for file, header in EDGES
            if LAYERS.index(layer_of(header)) > LAYERS.index(layer_of(file))
            or (layer_of(file) in KERNEL_LAYERS and layer_of(header) == "ops")
        ]
        self.assertEqual(upward, [])

    def test_no_modules_include_each_other(self) -> None:
        """A module is a source file together with its header."""
        sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for file, header in EDGES:
            if file[:-2] != header[:-2]:
                sorter.add(file[:-2], header[:-2])
        try:
            sorter.prepare()
        except graphlib.CycleError as error:
            self.fail(" is included by ".join(error.args[1]))

    def test_only_the_table_knows_the_methods(self) -> None:
        strays = [
            (file, header)
            for file, header in EDGES
            if method_of(header) not in (None, method_of(file))
            and not (file == "methods/emit.c" and header in HELPER_METHODS)
        ]
        self.assertEqual(strays, [])

    def test_each_method_has_one_name(self) -> None:
        in_table = set(re.findall(r"&cg_(\w+)_method", (SRC / "methods/table.c").read_text()))
        self.assertEqual({path.stem for path in (ROOT / "catalog/entries").iterdir()}, in_table)
        self.assertEqual(folders_in(SRC / "methods"), in_table | {"copy", "level3"})
        self.assertEqual(folders_in(ROOT / "cl/methods"), in_table | {"copy", "level3"})
