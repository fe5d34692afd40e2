"""Problems of attention as NumPy arrays, and their answers in f64."""

from dataclasses import dataclass, field, replace

import numpy as np
from harness import Array

Random = np.random.Generator
BLOCK = 32
UNITS = {"f32": 2.0**-19, "f16": 2.0**-11, "bf16": 2.0**-8}  # f32's allows for long sums


def rounded(values: Array, kind: str) -> Array:
    """Cuts values to those that the type holds, in an array that the program takes for it."""
    if kind == "f16":
        return values.astype(np.float16)
    kept = {"f32": 0xFFFFFFFF, "bf16": 0xFFFF0000, "e4m3": 0xFFF00000, "e5m2": 0xFFE00000}[kind]
    if kind.startswith("e"):
        values = np.copysign(np.maximum(np.abs(values), 2.0**-6), values)  # not subnormal
    return (values.astype(np.float32).view(np.uint32) & np.uint32(kept)).view(np.float32)


def draw_blocks(random: Random, shape: tuple[int, ...], kind: str) -> tuple[Array, Array]:
    """The bytes as GGUF stores them, and their values."""
    blocks = (*shape[:-1], shape[-1] // BLOCK)
    most = 128 if kind == "q8_0" else 8
    codes = random.integers(-most, most, (*blocks, BLOCK))
    scales = (random.uniform(1, 2, (*blocks, 1)) / most).astype(np.float16)
    if kind == "q8_0":
        packed = codes.astype(np.int8).view(np.uint8)
    else:
        low, high = np.split(codes + most, 2, axis=-1)
        packed = (low + 16 * high).astype(np.uint8)
    stored = np.concatenate([scales.view(np.uint8), packed], axis=-1)
    return stored.reshape(*shape[:-1], -1), (codes * scales.astype(np.float64)).reshape(shape)


@dataclass(frozen=True)
class Answer:
    output: Array
    magnitudes: Array  # the weighted sums of |v|, by which errors are measured
    log_sum_exp: Array


@dataclass(frozen=True)
class Problem:
    """`arrays` go to the program. `values` holds those that it gets in another form."""

    kind: str
    arrays: dict[str, Array]
    values: dict[str, Array] = field(default_factory=dict)
    words: str = ""
    causal: bool = False
    window: int = 0
    scale: float | None = None
    softcap: float = 0

    def having(self, **arrays: Array) -> "Problem":
        return replace(self, arrays=self.arrays | arrays)

    def text(self) -> str:
        words = f"attention type={self.kind} {self.words} window={self.window}"
        words += f" softcap={self.softcap} causal={'yes' if self.causal else 'no'}"
        return words if self.scale is None else f"{words} scale={self.scale}"

    def cache(self, name: str, scale: str) -> Array:
        """K or V as (batch, heads, keys, dim), with a head for each of Q's."""
        values = self.values.get(name, self.arrays[name]).astype(np.float64)
        values = values * self.arrays.get(scale, 1)
        if "pages" in self.arrays:
            paged = values[self.arrays["pages"]].swapaxes(1, 2)
            values = paged.reshape(*paged.shape[:2], -1, paged.shape[-1])
        return values.repeat(self.arrays["q"].shape[1] // values.shape[1], axis=1)

    def solve(self) -> Answer:
        q = self.arrays["q"].astype(np.float64)
        k, v = self.cache("k", "b_scale"), self.cache("v", "v_scale")
        key = np.arange(k.shape[2])
        ends = self.arrays.get("lengths", np.array(len(key))).reshape(-1, 1, 1, 1)
        k, v = (np.where(key[:, None] < ends, x, 0) for x in (k, v))
        if self.causal or self.window:
            ends = ends - np.arange(q.shape[2])[::-1, None]
        scores = q @ k.swapaxes(2, 3) * (q.shape[3] ** -0.5 if self.scale is None else self.scale)
        if self.softcap:
            scores = self.softcap * np.tanh(scores / self.softcap)
        is_seen = (key < ends) & (key >= ends - (self.window or len(key)))
        scores = np.where(is_seen, scores + self.arrays.get("mask", 0), -np.inf)
        sinks = self.arrays.get("sinks", np.array(-np.inf)).reshape(-1, 1, 1)
        peaks = np.maximum(scores.max(-1, keepdims=True), sinks).clip(-1e300)
        weights = np.exp(scores - peaks)
        totals = weights.sum(-1, keepdims=True) + np.exp(sinks - peaks)
        weights /= np.where(totals == 0, 1, totals)
        with np.errstate(divide="ignore"):
            return Answer(weights @ v, weights @ np.abs(v), (peaks + np.log(totals))[..., 0])


def plain_problem(
    random: Random,
    kind: str,
    q_shape: tuple[int, ...],
    k_shape: tuple[int, ...],
    value_dim: int = 0,
) -> Problem:
    shapes = {"q": q_shape, "k": k_shape, "v": (*k_shape[:3], value_dim or k_shape[3])}
    return Problem(kind, {n: rounded(random.standard_normal(s), kind) for n, s in shapes.items()})


def with_narrow_cache(random: Random, problem: Problem, kind: str) -> Problem:
    arrays, values = {}, {}
    for name, scale in (("k", "b_scale"), ("v", "v_scale")):
        shape = problem.arrays[name].shape
        if kind.startswith("q"):
            arrays[name], values[name] = draw_blocks(random, shape, kind)
            continue
        arrays[name] = rounded(problem.arrays[name].astype(np.float32), kind)
        for_each = (1, shape[1], 1, 1) if random.integers(2) else (*shape[:3], 1)
        arrays[scale] = random.uniform(0.5, 1.5, for_each).astype(np.float32)
    words = f"{problem.words} b_type={kind} v_type={kind}"
    return replace(problem.having(**arrays), values=values, words=words)


def with_mask(random: Random, problem: Problem, keys: int) -> Problem:
    """A mask that broadcasts along some dimensions, and hides some keys and perhaps all the last."""
    shape = [size if random.integers(2) else 1 for size in problem.arrays["q"].shape[:3]]
    mask = random.standard_normal((*shape, keys))
    mask[random.random(mask.shape) < 0.2] = -np.inf
    mask[..., random.integers(keys // 4, 2 * keys) + 1 :] = -np.inf
    return problem.having(mask=rounded(mask, problem.kind))


def random_problem(random: Random, kind: str, is_simple: bool) -> Problem:
    """A simple one has lines in aligned vectors, no pages, and one type: every kernel takes those."""

    def sometimes(one_in: int = 3) -> bool:
        return bool(random.integers(one_in) == 0)

    cache = "" if is_simple or sometimes() else random.choice(["e4m3", "e5m2", "q8_0", "q4_0"])
    unit = BLOCK if cache.startswith("q") else 8 if is_simple or sometimes(2) else 1
    dim, value_dim = unit * random.integers(1, random.choice([64, 128, 256]) // unit + 1, 2)
    batch, key_heads, members = random.integers(1, [4, 4, 6])
    queries, keys = random.integers(1, [random.choice([3, 200]), 600])
    page = 0 if is_simple or sometimes(2) else random.choice([1, 7, 16, 64])
    pages = -(-keys // page) if page else 0
    keys = pages * page or (-(-keys // 8) * 8 if sometimes(2) else keys)
    k_shape = (batch * pages + 2 if page else batch, key_heads, page or keys, dim)
    problem = replace(
        plain_problem(random, kind, (batch, key_heads * members, queries, dim), k_shape, value_dim),
        words="layout=blhd" if sometimes(2) and not cache.startswith("q") else "",
        causal=sometimes(2),
        window=int(random.integers(1, keys + 1)) if sometimes() else 0,
        scale=round(random.uniform(-2, 2) * dim**-0.5, 3) if sometimes() else None,
        softcap=(2.5, 4, 256)[queries % 3] if sometimes(4) else 0,
    )
    if page:
        table = random.permutation(k_shape[0])[: batch * pages].reshape(batch, pages)
        problem = problem.having(pages=table.astype(np.int32))
    if sometimes(2):
        problem = problem.having(lengths=random.integers(0, keys + 1, batch).astype(np.int32))
    if sometimes():
        problem = problem.having(sinks=rounded(random.normal(2, 2, key_heads * members), "f32"))
    if sometimes():
        problem = with_mask(random, problem, keys)
    return with_narrow_cache(random, problem, cache) if cache else problem
