"""Compares what the files of cl/ say at their top with what they and the host do.

cl/README.md describes the headers."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property

ATTENTION = "V_SCALE|V|MASK|SINKS|LENGTHS|PAGES|LOG_SUM_EXP"
INDICES = "ROW_ENDS|B_INDEX|[AD]_ROWS|K_ORDER"
OPERAND = r"(?:THIS|[ABD])(?:_SOURCE)?(?:_SCALE|_ZERO|_SUMS|_TOTAL)?"
TENSOR = rf"(?:{INDICES}|{OPERAND}|C|BIAS|POST\d+|{ATTENTION})"
DEFINITIONS = [
    r"^#define (\w+)",
    r"^(?:INLINE|INLINE_RAW|APART)\b.*?\b([a-z]\w*)\(",
    r"^kernel\b.*\bvoid (\w+)\(",
    r"^(?:typedef .*?|} )(\w+)(?: __attribute__.*|\[.*)?;",
]


def family(name: str) -> str:
    """A_SCALE_TYPE and THIS_TYPE are one macro, and b_fetch and this_fetch one function."""
    name = re.sub(rf"^HAS_{TENSOR}$", "HAS_THIS", name)
    name = re.sub(rf"^{TENSOR}_", "THIS_", name)
    return re.sub(rf"^{TENSOR.lower()}_", "this_", name)


def without_comments(text: str) -> str:
    return re.sub(r'"(?:\\.|[^"\\\n])*"| *//.*', "", text)


def names_in(text: str) -> set[str]:
    """All but the members of structs. A function's name ends in (), which tells it from a variable."""
    found = re.findall(
        r"(?<!\w)(?!(?<=\.)[a-z]|(?<=->)[a-z])([A-Za-z_]\w*)(\()?", without_comments(text)
    )
    return {name + "()" if call and not name.isupper() else name for name, call in found}


@dataclass(frozen=True)
class File:
    text: str

    @cached_property
    def header(self) -> str:
        return self.text.partition("\n\n")[0]

    @cached_property
    def mentions(self) -> set[str]:
        return names_in(self.text)

    @cached_property
    def defines(self) -> set[str]:
        """The names at its top level."""
        code = without_comments(self.text)
        names = {
            name for pattern in DEFINITIONS for name in re.findall(pattern, code, re.MULTILINE)
        }
        for constants in re.findall(r"^enum {(.*?)}", code, re.MULTILINE | re.DOTALL):
            names.update(re.findall(r"(\w+) = ", constants))
        return {name + "()" if name + "()" in self.mentions else name for name in names}

    @cached_property
    def borrows(self) -> set[str]:
        """The names that it does not define, or for which it has only a default."""
        own = self.defines | set(re.findall(r"\b([A-Z_]+) = ", self.text))
        return self.mentions - own | set(re.findall(r"^#ifndef (\w+)", self.text, re.MULTILINE))

    @cached_property
    def describes(self) -> list[str]:
        rows = re.findall(r"^//   (\w+(?:, \w+)*)  +\S", self._list("Takes"), re.MULTILINE)
        return [name for row in rows for name in row.split(", ")]

    @cached_property
    def takes(self) -> set[str]:
        named = self._list("Takes").partition("\n//   ")[0]
        return set(re.findall(r"\w+", named)) - {"nothing"} | set(self.describes)

    @cached_property
    def gives(self) -> set[str]:
        return set(re.findall(r"[\w*]+(?:\(\))?", self._list("Gives"))) - {"nothing"}

    def _list(self, title: str) -> str:
        return self.header.partition(f"\n// {title}:")[2].partition("\n// Gives:")[0]


@cache
def tested_macros(section: str) -> list[str]:
    return re.findall(r"\w+", " ".join(re.findall(r"^#(?:el)?if (.*)", section, re.MULTILINE)))


@dataclass
class Survey:
    """What the host does, over many kernels."""

    files: dict[str, File]
    generated: set[str] = field(default_factory=set)  # lines that the host wrote
    combinations: set[frozenset[str]] = field(default_factory=set)  # of files in one kernel
    # A kernel for each way in which the macros steer a file's conditions.
    samples: dict[tuple[str | None, ...], str] = field(default_factory=dict)

    def add(self, source: str) -> None:
        prelude, *marked = source.split('\n#line 1 "')
        written, sections = prelude.splitlines(), []
        for piece in marked:
            path, _, rest = piece.partition('"\n')
            own_lines = self.files[path].text.count("\n")
            after = rest.split("\n", own_lines)[-1]
            written += after.splitlines()
            sections.append((path, rest.removesuffix(after)))
        self.generated.update(written)
        self.combinations.add(frozenset(path for path, _ in sections))
        values = dict(re.findall(r"^#define (\w+) (.*)", "\n".join(written), re.MULTILINE))
        for path, text in sections:
            self.samples.setdefault((path, *map(values.get, tested_macros(text))), source)

    @property
    def macros(self) -> set[str]:
        return set(
            map(family, re.findall(r"^#define (\w+)", "\n".join(self.generated), re.MULTILINE))
        )


class Contract:
    def __init__(self, survey: Survey, files: dict[str, File], readme: str) -> None:
        self.files = files
        self.combinations = survey.combinations
        self.macros = survey.macros
        self.generated_code = names_in("\n".join(x for x in survey.generated if x[:1] != "#"))
        cells = re.findall(r"^\| (`.*?) \|", readme, re.MULTILINE)
        self.common: list[str] = re.findall(r"`(\w+)`", " ".join(cells))

    def taken_by(self, path: str) -> set[str]:
        types = {name for name in self.common if name.islower()}
        return {name for name in self.files[path].mentions - types if family(name) in self.macros}

    def given_by(self, path: str) -> set[str]:
        others = {other for files in self.combinations if path in files for other in files} - {path}
        wanted = self.generated_code.union(*(self.files[other].borrows for other in others))
        families = set(map(family, wanted))
        return {
            name
            for name in self.files[path].defines
            if name in wanted or family(name) in wanted or name in families
        }

    def faults(self) -> list[str]:
        faults = self._faults_of_macros()
        for path in self.files:
            faults += [f"{path}: {fault}" for fault in self._faults_of_header(path)]
        return faults

    def _faults_of_macros(self) -> list[str]:
        described = Counter(map(family, self.common))
        for file in self.files.values():
            described.update(set(map(family, file.describes)))
        used = {family(name) for file in self.files.values() for name in file.mentions}
        return [
            *report("is not described", self.macros - set(described)),
            *report("is described twice", (name for name in described if described[name] > 1)),
            *report("is described, but the host never defines it", set(described) - self.macros),
            *report("is defined, but no file uses it", self.macros - used),
        ]

    def _faults_of_header(self, path: str) -> list[str]:
        file, taken = self.files[path], self.taken_by(path)
        if not re.search(r"\n// Takes:.*\n// Gives:", file.header, re.DOTALL):
            return ["the header lacks Takes or Gives"]
        # A name with a * stands for those that macros paste together.
        patterns = {name for name in file.gives if "*" in name}
        unlisted = self.given_by(path) - file.gives
        absent = file.gives - patterns - file.defines
        return [
            *report("is missing from Takes", taken - file.takes),
            *report("is in Takes, but is not taken from the host", file.takes - taken),
            *report(
                "is missing from Gives",
                (name for name in unlisted if not any(fnmatchcase(name, p) for p in patterns)),
            ),
            *report("is in Gives, but is not defined here", absent),
            *report("matches nothing", (p for p in patterns if p.split("*")[0] not in file.text)),
        ]


def report(fault: str, names: Iterable[str]) -> list[str]:
    return [f"{name} {fault}" for name in sorted(names)]


def leaves_unrolled_loop(text: str) -> bool:
    """Whether one has a break or a return. Its body is what is indented further, or a directive."""
    loop = r"^( *)(?:FOR_EACH|FOR_EVERY|UNROLL)\b(.*\n(?:\1 .*\n|#.*\n|\n)*)"
    loops = re.findall(loop, without_comments(text), re.MULTILINE)
    return any(re.search(r"\b(?:break|return)\b", body) for _, body in loops)


def preprocessor_errors(compiler: str, source: str) -> str:
    """An undefined macro in #if is an error."""
    command = [compiler, "-E", "-undef", "-Wundef", "-Werror", "-x", "c", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False).stderr
